#include "fieldstep/body_table.h"
#include "fieldstep/scene.h"
#include "tests/scene/bad_files.h"

namespace fieldstep::test {
namespace {

using namespace std::string_literals;

std::string npyFile(const std::string& type, const std::string& shape, const std::string& data,
                    const std::string& byColumns = "False") {
  const std::string header =
      "{'descr': " + type + ", 'fortran_order': " + byColumns + ", 'shape': " + shape + ", }\n";
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + data;
}

BodyTable readNpy(const std::string& bytes) {
  const TempFolder folder;
  return readBodyTable(folder.write("t.npy", bytes));
}

const std::string kOneToSix = "\1\0\0\0\2\0\0\0\3\0\0\0\4\0\0\0\5\0\0\0\6\0\0\0"s;

}  // namespace

TEST_CASE("poses that numpy saved load as their CSV does") {
  const TempFolder folder;
  const auto hashOf = [&](const std::string& name) {
    std::filesystem::copy(sourceFile("tests/data/format1") / name, folder.path());
    const Scene scene = loadScene(
        folder.write("s.toml", "soft_body = {kind = 'rope', crowd.file = '" + name + "'}"));
    CHECK(scene.world.bodyCount() == 4);
    return scene.world.stateHash();
  };
  CHECK(hashOf("poses.npy") == hashOf("poses.csv"));
}

TEST_CASE("a .npy table may have any of numpy's usual types and orders") {
  using Points = std::vector<Vec3>;
  CHECK(readNpy(npyFile("'<i4'", "(2, 3)", kOneToSix)).positions == Points{{1, 2, 3}, {4, 5, 6}});
  CHECK(readNpy(npyFile("'<i4'", "(2, 3)", kOneToSix, "True")).positions ==
        Points{{1, 3, 5}, {2, 4, 6}});
  CHECK(readNpy(npyFile("'<i4'", "(1, 6)", kOneToSix)).velocities == Points{{4, 5, 6}});
  CHECK(readNpy(npyFile("'<i8'", "(1, 3)", std::string(24, '\xFF'))).positions ==
        Points{{-1, -1, -1}});
  CHECK(readNpy(npyFile("'>f4'", "(1, 3)", "\x3F\x80\0\0\xC0\0\0\0\x3F\0\0\0"s)).positions ==
        Points{{1, -2, 0.5}});
  CHECK(readNpy(npyFile("'<f8'", "(0, 3)", "")).positions.empty());
}

TEST_CASE("a bad .npy table is refused with its cause") {
  const std::string good = npyFile("'<i4'", "(2, 3)", kOneToSix);
  for (const auto& bad : std::vector<std::pair<std::string, std::string>>{
           {"x,y,z\n1,2,3", "this is not a .npy file"},
           {npyFile("'<c8'", "(1, 3)", kOneToSix), "the array must hold floats or integers"},
           {npyFile("[('x', '<f8')]", "(3,)", kOneToSix), "column 'y' is missing"},
           {npyFile("'<i4'", "(1, 2, 3)", kOneToSix), "a table has rows and columns"},
           {npyFile("'<i4'", "(3, 2)", kOneToSix), "a row must be x,y,z or x,y,z,vx,vy,vz, but"},
           {npyFile("'<i4'", "(4611686018427387906, 3)", kOneToSix), "the file ends before"},
           {good + good, "the file goes on after its array"},
           {npyFile("'<f8'", "(1, 3)", std::string(24, '\xFF')),
            "row 0: column 'x' must be finite"}}) {
    CHECK(refusal([&] { readNpy(bad.first); }, ErrorCode::InvalidFile) ==
          Containing{"t.npy: " + bad.second});
  }
  for (std::size_t size = 0; size < good.size(); ++size) {
    refusal([&] { readNpy(good.substr(0, size)); }, ErrorCode::InvalidFile);
  }
}

}  // namespace fieldstep::test
