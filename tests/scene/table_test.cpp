#include <bit>

#include "fieldstep/body_table.h"
#include "tests/support/random_scene.h"
#include "tests/support/support.h"

namespace fieldstep::test {
namespace {

std::string inUtf16(const std::string& ascii, bool bigEndian) {
  std::string bytes = bigEndian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char letter : ascii) {
    bytes += bigEndian ? std::string{'\0', letter} : std::string{letter, '\0'};
  }
  return bytes;
}

}  // namespace

TEST_CASE("a table reads the same however it was saved") {
  const std::string clean = "x,y,z\n1.5,-2,3\n4,0.25,600\n";
  const TempFolder folder;
  for (const std::string& text : std::vector<std::string>{
           clean,
           "\xEF\xBB\xBFx,y,z\r\n1.5,-2,3\r\n4,0.25,600",
           "x,y,z\r1.5,-2,3\r4,0.25,600\r",
           inUtf16(clean, false),
           inUtf16(clean, true),
           "Z, X ,y\n3, 1.5,-2\n6e2,+4,.25\n",
           "x;y;z\n1,5;-2;3\n4;0,25;600\n",
           "sep=;\nx;y;z;\n1,5;\u22122;3;\n;;;\n4;0,25;600;\n",
           "x\ty\tz\n1.5\t-2\t3\n4\t0.25\t600\n",
           "  x    y    z\n1.5   -2    3\n  4 0.25  600\n",
           "\"x\",\"y\",\"z\"\n\"1,5\",\"-2\",\"3\"\n\"4\",\"0,25\",\"600\"\n",
           "Dust in x y z as of May\n\n# a note\nx,y,z\n\n1.5,-2,3 # first\n# more\n4,0.25,600\n\n",
           ",x,y,z\n0,1.5,-2,3\n1,4,0.25,600\n",
           "id,x (m),y [m],z\na,1.5,-2,3\nb,4,0.25,600\n",
           "1.5e+00 -2.0e+00 3.0e+00\n4.0e+00 2.5e-01 6.0e+02\n",
           "name,x,y,z,kind,remarks\nA,1.5,-2,3,dust,\"far, fast\"\n#B,0,0,0\nC,4,0.25,600,ice,\n",
           "########\n## DATA 1\n#X,Y,Z\n1.5,-2,3\n#7,7,7\n4,0.25,600\n",
           "# columns: x y z\n1.5 -2 3\n4 0.25 600\n",
           "# from my script\n1.5 -2 3\n4 0.25 600\n",
           "x (m) y (m) z (m)\n1.5 -2 3\n4 0.25 600\n",
           "name,x,y,z\nProbe #1,1.5,-2,3\n# 2,0,0,0\n433,4,0.25,600\n",
           "name,x,y,z\n5\" pipe,1.5,-2,3\n\"#2\",4,0.25,600\n",
           "# z y x\n3 -2 1.5\n600 0.25 4\n",
       }) {
    INFO(text);
    const BodyTable table = readBodyTable(folder.write("t.csv", text));
    CHECK(table.positions == std::vector<Vec3>{{1.5, -2, 3}, {4, 0.25, 600}});
    CHECK(table.velocities.empty());
  }
  CHECK(readBodyTable(folder.write("t.csv", "x,y,z\n")).positions.empty());
}

TEST_CASE("a skipped column, or a comment that may be a header, is named in a warning") {
  const Warnings warnings;
  const TempFolder folder;
  readBodyTable(folder.write("t.csv", "id,x,y,z,velocity\n0,1,2,3,\"[4, 5, 6]\"\n1,1,2,3,NaN\n"));
  readBodyTable(folder.write("t.csv", "# t lon lat\n1 2 3\n"));
  REQUIRE(warnings.messages.size() == 2);
  CHECK(warnings.messages[1] == Containing{"'t lon lat' names no known column"});
  CHECK(warnings.messages[0] == Containing{"skipped the unknown column 'velocity'"});
}

TEST_CASE("a malformed table is refused with its line and column") {
  const TempFolder folder;
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"", ":1: the table is empty"},
           {std::string("x,y,z\n\0", 7), ":1: this is not a text file"},
           {"x,y\n1,2\n", ":1: column 'z' is missing"},
           {"x,y,z,x\n1,2,3,4\n", ":1: column 'x' appears twice"},
           {"\nx,y,z,mas\n1,2,3,4\n", ":2: unknown column 'mas'; did you mean 'mass'?"},
           {"a,b,c\n1,2,3\n", ":1: column 'x' is missing. The header has 'a', 'b', 'c'"},
           {"x (mm),y,z\n1,2,3\n", ":1: column 'x (mm)' must be in m"},
           {"# x y z mas vx vy\n1 2 3 4 5 6\n", ":1: unknown column 'mas'"},
           {"x,y,z\n1,2,3\n\n1,two,3\n", ":4: column 'y' must be a number"},
           {"x,y,z\n1,,3\n",
            ":2: column 'y' must be a number that a double can hold, but is empty"},
           {"x,y,z\n1,2,3m\n", ":2: column 'z' must be a number"},
           {"x,y,z\n1,2,1e999\n", ":2: column 'z' must be a number"},
           {"x,y,z\n#N/A,#N/A,#N/A\n", ":2: the line starts with"},
           {"x;y;z\n#WERT!;2;3\n", ":2: the line starts with"},
           {"x,y,z\n#####,2,3\n", ":2: the line starts with"},
           {"id,x,y,z\n#1,1,2,3\n", ":2: the line starts with '#1', and may be a row"},
           {"#N/A,2,3\n4,5,6\n", ":1: '#N/A' is not a number, and no header"},
           {"x,y,z\n1,#N/A,3\n", ":2: column 'y' must be a number"},
           {"# x (mm),y (mm),z (mm)\n1,2,3\n", ":1: column 'x (mm)' must be in m"},
           {"# t x y\n1 2 3\n", ":1: column 'z' is missing"},
           {"x,y,z,note\n1,2,3,\"was\n7,8,9,earlier\"\n", ":2: a quote is left open"},
           {"0,1,2\n1.5,2.5,3.5\n", ":1: 0,1,2 may be a body, or the header"},
           {",0,1,2\n,1.5,2.5,3.5\n", ":2: the first row may be a body, or the header"},
           {"x,y,z\n1,nan,3\n", ":2: column 'y' must be finite"},
           {"x,y,z\n1,2\n", ":2: column 'z' is missing"},
           {"x,y,z\n1,5,2,3\n", ":2: cell 4, '3', is under no column's name"},
           {"x,y,z,mass\n1,2,3,0\n", ":2: column 'mass' must be greater than 0, but is 0"},
           {"x,y,z,radius\n1,2,3,-1\n", ":2: column 'radius' must be 0 or more"},
           {"x,y,z,groups\n1,2,3,1.5\n", ":2: column 'groups' must be a whole number"},
           {"1,2,3,4\n", ":1: with no header"},
           {"x;y;z\n1,5;2;3\n1.234;2;3\n", ":3: column 'x' has '1.234', but on line 2"},
           {"x;y;z\n1;2;3\n1,234;2;3\n", ":3: column 'x' has '1,234', whose comma may mark"},
           {"x,y,z\n1,2,\x1B[2J\n", "'\\x1b[2J'"},
       }) {
    const auto path = folder.write("t.csv", text);
    const std::string said = refusal([&] { readBodyTable(path); }, ErrorCode::InvalidFile);
    CHECK(said.starts_with(path.string() + ':'));
    CHECK(said == Containing{message});
  }
  refusal([&] { readBodyTable(folder.path() / "none.csv"); }, ErrorCode::FileAccess);
  refusal([&] { readBodyTable(folder.path()); }, ErrorCode::FileAccess);
}

TEST_CASE("a written table loads back bit for bit") {
  World world = randomScene(5, 50).build();
  Random random(5);
  const auto anyFinite = [&] {
    const double value = std::bit_cast<double>(random.below(0x7FF0000000000000));
    return random.oneIn(2) ? value : -value;
  };
  for (int i = 0; i < 3000; ++i)
    world.addBody({.position = {anyFinite(), anyFinite(), anyFinite()}});
  world.addBody(
      {{-0.0, 5e-324, 1.7976931348623157e308}, {1e-310, 1e22, 0.1}, 0.3, 2, -1, 4000000000});
  world.removeBody(world.bodyAtRow(1));

  const TempFolder folder;
  writeBodyTable(world, folder.path() / "state.csv");
  CHECK(folder.read("state.csv")
            .starts_with("id,x,y,z,vx,vy,vz,mass,linear_damping,gravity_scale,groups\n0,"));
  CHECK(folder.read("state.csv")
            .ends_with(
                "\n3050,-0,5e-324,1.7976931348623157e+308,1e-310,1e+22,0.1,0.3,2,-1,4000000000\n"));
  World loaded(world.settings());
  loaded.fields() = world.fields();
  loaded.addBodies(readBodyTable(folder.path() / "state.csv").arrays());
  CHECK(loaded.stateHash() == world.stateHash());
}

TEST_CASE("writing replaces a file through its link, and leaves nothing else behind") {
  const TempFolder folder;
  folder.write("old.csv", std::string(1000, 'x'));
  std::filesystem::create_symlink("old.csv", folder.path() / "link.csv");
  World world;
  world.addBody({.position = {1, 2, 3}});
  writeBodyTable(world, folder.path() / "link.csv");
  CHECK(folder.read("old.csv") == "id,x,y,z,vx,vy,vz\n0,1,2,3,0,0,0\n");

  refusal([&] { writeBodyTable(world, folder.path() / "none" / "a.csv"); }, ErrorCode::FileAccess);
  refusal([&] { writeBodyTable(world, folder.path()); }, ErrorCode::FileAccess);
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 2);
}

}  // namespace fieldstep::test
