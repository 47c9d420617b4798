#include "fieldstep/shape_files.h"
#include "tests/scene/bad_files.h"

namespace fieldstep::test {

TEST_CASE("a terrain reads the same however it was saved") {
  const Warnings warnings;
  const TempFolder folder;
  for (const char* text : {
           "1.5,-2,3\n4,0.25,600\n",
           "\xEF\xBB\xBF 1.5, -2, 3,\r\n\r\n+4, .25, 6e2,",
           "sep=;\n1,5;-2;3\n;;\n4;0,25;600\n",
           "Heights of 2024\n# metres\n1.5\t-2\t3\n4\t0.25\t600 # north\n",
           "  1.5   -2    3\n    4 0.25  600\n",
           "\"1,5\",\"-2\",\"3\"\n\"4\",\"0,25\",\"600\"\n",
           ",0,1,2\n0,1.5,-2,3\n1,4,0.25,600\n",
           "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",1.5,-2,3\n\"2\",4,0.25,600\n",
           "Valley,,,\n,1.5,-2,3\n,4,0.25,600\n",
       }) {
    INFO(text);
    const Terrain terrain = readTerrain(folder.write("t.csv", text), 2);
    CHECK(terrain.columns() == 3);
    CHECK(listOf(terrain.mesh().vertices()) ==
          std::vector<Vec3>{
              {0, 1.5, 0}, {2, -2, 0}, {4, 3, 0}, {0, 4, 2}, {2, 0.25, 2}, {4, 600, 2}});
  }
  CHECK(warnings.messages.empty());
}

TEST_CASE("a terrain's first line gives a warning if it could have been meant otherwise") {
  const Warnings warnings;
  const TempFolder folder;
  CHECK(readTerrain(folder.write("t.csv", "0,1,2\n0,1,2\n")).rows() == 2);
  CHECK(readTerrain(folder.write("t.csv", "0,1,2\n5,5,5\n")).rows() == 2);
  CHECK(readTerrain(folder.write("t.csv", "a,b,c\n1,1,1\n5,5,5\n")).rows() == 2);
  REQUIRE(warnings.messages.size() == 2);
  CHECK(warnings.messages[0] == Containing{"t.csv:1: the row 0, 1, ... is taken as heights"});
  CHECK(warnings.messages[1] == Containing{"t.csv:1: skipped this header"});
}

TEST_CASE("a malformed terrain is refused with its line") {
  const std::string rows = "1,2,3\n4,5,6\n";
  checkRefusals([](const auto& path) { readTerrain(path); },
                {
                    {"", ":1: no line is a row of two or more numbers"},
                    {"\n1,2,3\n", ":2: a terrain needs at least 2 rows"},
                    {rows + "7,8\n", ":3: the row has 2 cells, but that on line 1 has 3"},
                    {rows + "7,,9\n", ":3: column '2' must be a number"},
                    {rows + "7,8,nan\n", ":3: column '3' must be finite"},
                    {rows + "#N/A,8,9\n", ":3: the line starts with '#N/A'"},
                    {"l,2,3\n" + rows, ":1: the line may be a title or a damaged row"},
                    {"1 2 3\n" + rows, ":2: the row has 1 cells"},
                    {"NA,NA,NA\n" + rows, ":1: the row has no heights"},
                    {",2,3\n" + rows, ":1: the row starts with an empty cell"},
                    {"x,y,z\n" + rows, ": a list of x,y,z points must fill a regular grid"},
                    {"ncols 3\nnrows 2\n1 2 3\n4 5 6\n", ": this Esri grid needs a cellsize"},
                    {"1,234;5\n6;7\n", ":1: column '1' has '1,234', whose comma may mark"},
                });
}

}  // namespace fieldstep::test
