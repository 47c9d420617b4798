#include "scene/src/record/recorder.h"
#include "scene/src/scene_file.h"
#include "tests/support/support.h"
#include "tests/support/tearing.h"

namespace fieldstep::test {

TEST_CASE("meshes leave out torn links, and the triangles that have them as an edge") {
  const TempFolder folder;
  detail::LoadedScene loaded = detail::SceneFile(folder.write("s.toml", R"(soft_body = [
    {kind = 'rope', count = 7, bend_compliance = 1, tear_strain = 1},
    {kind = 'cloth', rows = 2, columns = 3, tear_strain = 1}])"))
                                   .load();
  World& world = loaded.scene.world;
  markTorn(world, world.softBodies()[0], {{0, 2}, {2, 3}, {3, 4}});
  markTorn(world, world.softBodies()[1], {{1, 4}});
  detail::Rows rows(loaded);
  const auto written = [&](detail::MakeRecorder* make, const char* name) {
    const std::unique_ptr<detail::Recorder> recorder = make(folder.path() / name, {}, rows);
    recorder->record(rows);
    recorder->seal();
    recorder->finish();
    return folder.read(name);
  };

  const std::string obj = written(detail::makeObjRecorder, "a.obj");
  CHECK(obj == Containing{" 0 0\nl 1 2\nl 2 3\nl 5 6\nl 6 7\no "});
  const std::string faces = obj.substr(obj.find("\nf "));
  CHECK(std::count(faces.begin(), faces.end(), 'f') == 2);

  const std::string vtp = written(detail::makeVtkRecorder, "a.vtp");
  CHECK(vtp == Containing{R"(NumberOfLines="2" NumberOfStrips="0" NumberOfPolys="2")"});
  // The lines' points and offsets, each after its length in bytes.
  const std::uint64_t lines[] = {48, 0, 1, 2, 4, 5, 6, 16, 3, 6};
  CHECK(vtp.find(std::string_view(reinterpret_cast<const char*>(lines), sizeof lines)) !=
        std::string::npos);
}

}  // namespace fieldstep::test
