#include "fieldstep/grid_file.h"
#include "tests/scene/bad_files.h"

namespace fieldstep::test {

TEST_CASE("an FGA file reads the same however its lines run") {
  const TempFolder folder;
  for (const char* text : {
           "2,1,1,\n-1,-2,-3,\n1,2,3,\n0.5,0,-4,\n6,7,800,\n",
           "2.000000,1.000000,1.000000,-1,-2,-3,1,2,3,0.5,0,-4,6,7,800",
           "\xEF\xBB\xBF# gust\r\n2, 1, 1\r\n\r\n-1, -2\r\n,-3, 1, 2, 3 # "
           "box\r\n.5,0,-4,,\r\n+6,7,8e2",
           "2 1 1\n-1\t-2\t-3\n1 2 3\n0.5 0 -4\n6 7 800\n",
       }) {
    INFO(text);
    const VectorGrid grid = readVectorGrid(folder.write("g.fga", text));
    CHECK(grid.counts() == std::array<std::size_t, 3>{2, 1, 1});
    CHECK(grid.min() == Vec3{-1, -2, -3});
    CHECK(grid.max() == Vec3{1, 2, 3});
    CHECK(listOf(grid.values()) == std::vector<Vec3>{{0.5, 0, -4}, {6, 7, 800}});
  }
}

TEST_CASE("in an FGA file X varies fastest, and samples sit in cells unless they are nodes") {
  const auto path = sourceFile("tests/data/format1/gust.fga");
  const Vec3 blend =
      (Vec3{1, 0, 0} * 3 + Vec3{0, 2, 0} * 9 + Vec3{0, 0, 3} + Vec3{-1.5, 0.25, 4} * 3) / 16;
  CHECK(gridField(readVectorGrid(path)).sample({2, 0, -2}, {}, 0) == blend);
  CHECK(gridField(readVectorGrid(path)).sample({7, 0, -7}, {}, 0) == Vec3{0, 2, 0});
  CHECK(gridField(readVectorGrid(path, GridSamples::OnNodes)).sample({4, 0, -4}, {}, 0) == blend);
}

TEST_CASE("where a grid's samples sit is in the hash and in stored snapshots") {
  const auto worldWith = [](GridSamples samples) {
    World world;
    world.fields().add(
        gridField(readVectorGrid(sourceFile("tests/data/format1/gust.fga"), samples)),
        Units::Force);
    return world;
  };
  const World cells = worldWith(GridSamples::CellCenters);
  World restored = worldWith(GridSamples::OnNodes);
  CHECK(restored.stateHash() != cells.stateHash());
  Snapshot snapshot;
  cells.saveSnapshot(snapshot);
  restored.restoreSnapshot(Snapshot::fromBytes(snapshot.toBytes()));
  CHECK(restored.stateHash() == cells.stateHash());
}

TEST_CASE("a malformed FGA file is refused with its line") {
  const std::string box = "0,0,0,\n1,1,1,\n";
  const std::string heading = "2,1,1,\n" + box;
  checkRefusals(
      [](const auto& path) { return readVectorGrid(path); },
      {
          {"", ":1: the file ends before its three counts"},
          {"2,1,1,\n0,0,0,\n1,1", ":3: the file ends before its maximum corner"},
          {"\n2.5,1,1,\n" + box, ":2: the grid's counts must be whole numbers"},
          {"2,000000,1,000000,1,000000,", ":1: the grid's counts must be whole numbers"},
          {"2;1;1;", ":1: '2;1;1;' must be a finite number"},
          {"1e9,1e9,1e9,\n" + box + "1,2,3", ":4: the file ends after 1 of"},
          {"2,1,1,\n0,0,0,\n-1,1,1,\n1,2,3,\n4,5,6", ":3: the grid's max must"},
          {heading + "1,2,3,\n4,5,\n\n", ":5: the file ends after 1 of the 2 vectors"},
          {heading + "1,2,3,\n4,5,6,\n7,\n8", ":6: there are more numbers after the 2 vectors"},
          {heading + "1,,3,\n4,5,6,7", ":4: a number is missing"},
          {heading + "1,2,3,\n4,nan,6", ":5: 'nan' must be a finite number"},
      });
}

}  // namespace fieldstep::test
