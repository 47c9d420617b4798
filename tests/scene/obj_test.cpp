#include <algorithm>
#include <random>

#include "fieldstep/shape_files.h"
#include "tests/scene/bad_files.h"

namespace fieldstep::test {
namespace {

using Outline = std::vector<std::array<int, 2>>;

/// Reads the outline as one face in a slanted plane. Its triangles must all face its way, and add
/// up to its area: then they cover it once, and nothing else.
void checkCovered(const TempFolder& folder, const Outline& outline) {
  const Vec3 u{1, 2, 2};
  const Vec3 v{2, 1, -2};
  std::string text;
  std::string face = "f";
  int twiceArea = 0;
  for (std::size_t i = 0; i < outline.size(); ++i) {
    const Vec3 p = u * outline[i][0] + v * outline[i][1];
    text +=
        "v " + std::to_string(p.x) + ' ' + std::to_string(p.y) + ' ' + std::to_string(p.z) + '\n';
    face += ' ' + std::to_string(i + 1);
    const auto& next = outline[(i + 1) % outline.size()];
    twiceArea += outline[i][0] * next[1] - outline[i][1] * next[0];
  }
  INFO(text);
  const Warnings warnings;
  const TriangleMesh mesh = readObjMesh(folder.write("face.obj", text + face));
  const Vec3View at = mesh.vertices();
  double signedSum = 0;
  double sum = 0;
  for (const Triangle& t : mesh.triangles()) {
    const double area = dot(cross(at[t[1]] - at[t[0]], at[t[2]] - at[t[0]]), cross(u, v)) / 81;
    signedSum += area;
    sum += std::abs(area);
  }
  CHECK(signedSum == twiceArea);
  CHECK(sum == std::abs(twiceArea));
  CHECK(warnings.messages.empty());
}

}  // namespace

TEST_CASE("an OBJ file reads the same however it was written") {
  const std::string points = "v 0 0 0\nv 1.5 0 0\nv 1.5 2 0\nv 0 2 -0.25\n";
  const TempFolder folder;
  for (const std::string& text : std::vector<std::string>{
           points + "f 1 2 3 4\n",
           points + "f 1 2 3\nf 1 3 4",
           points + "f -4 -3 -2 -1",
           points + "f 1 2 2 3 4 1",
           points + "vt 0 0\nvn 0 0 1\nf 1/1 2/1/1 3//1 4/1/ # a quad\nl 1 2\np 1\n",
           points + "f 1 2 \\\n  3 \\\n4\n",
           "f 1 2 3 4\n" + points,
           "# C:\\models\\\nmtllib C:\\a b\\\n" + points + "g a \\\n 2\ns off\nusemtl x\nf 1 2 3 4",
           "\xEF\xBB\xBFv 0 0 0\r\n\tv\t+1.5  0 0 \r\n\r\nv 15e-1 2. 0\r\nv 0 2 -.25\r\nf 1 2 3 4",
           "v 0 0 0\nv 1.5 0 0\nv 1.5 2 0\nf -3 -2 -1\nv 0 2 -0.25\nf 1 -2 -1",
           "v 0 0 0 1\nv 1.5 0 0 1 0 0\nv 1.5 2 0 255 0 0 255\nv 0 2\\\n-0.25 0.5\nf 1 2 3 4",
       }) {
    INFO(text);
    const TriangleMesh mesh = readObjMesh(folder.write("m.obj", text));
    CHECK(listOf(mesh.vertices()) ==
          std::vector<Vec3>{{0, 0, 0}, {1.5, 0, 0}, {1.5, 2, 0}, {0, 2, -0.25}});
    CHECK(std::vector(mesh.triangles().begin(), mesh.triangles().end()) ==
          std::vector<Triangle>{{0, 1, 2}, {0, 2, 3}});
  }
  CHECK(readObjVertices(folder.write("m.obj", points)).size() == 4);
}

TEST_CASE("a concave face is covered exactly, from any corner and either way round") {
  const TempFolder folder;
  for (Outline outline : std::vector<Outline>{
           {{0, 0}, {4, 2}, {0, 4}, {1, 2}},
           {{0, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 2}, {0, 2}},
           {{0, 0}, {1, 0}, {2, 0}, {2, 0}, {2, 2}, {1, 2}, {0, 2}, {0, 1}},
           // A spike, a hole on a bridge, and lobes that meet at a point.
           {{0, 0}, {2, 0}, {5, -1}, {2, 0}, {2, 2}, {0, 2}},
           {{0, 0}, {6, 0}, {6, 6}, {0, 6}, {0, 0}, {2, 2}, {2, 4}, {4, 4}, {4, 2}, {2, 2}},
           {{0, 0}, {4, 1}, {4, 2}, {0, 0}, {2, 4}, {1, 4}},
           {{0, 0}, {2, 0}, {2, 2}, {0, 2}, {0, 0}, {-2, 0}, {-2, -2}, {0, -2}},
       }) {
    for (std::size_t turn = 0; turn < outline.size(); ++turn) {
      std::rotate(outline.begin(), outline.begin() + 1, outline.end());
      checkCovered(folder, outline);
      checkCovered(folder, {outline.rbegin(), outline.rend()});
    }
  }

  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    Outline skyline{{0, 0}, {12, 0}};
    for (int x = 12; x > 0; --x) {
      const int height = 1 + static_cast<int>(random() % 4);
      skyline.insert(skyline.end(), {{x, height}, {x - 1, height}});
    }
    std::rotate(skyline.begin(), skyline.begin() + trial % 26, skyline.end());
    checkCovered(folder, skyline);
  }
}

TEST_CASE("faces that cross themselves give one warning, and those without area give none") {
  const Warnings warnings;
  const TempFolder folder;
  const std::string points = "v 0 0 0\nv 3 3 0\nv 3 0 0\nv 0 1 0\n";
  CHECK(readObjMesh(folder.write("m.obj", points + "f 1 1 1\nf 1 2 1 2")).triangles().size() == 3);
  CHECK(warnings.messages.empty());
  readObjMesh(folder.write("m.obj", points + "f 1 2 3 4\nf 1 2 3 4"));
  REQUIRE(warnings.messages.size() == 1);
  CHECK(warnings.messages[0] == Containing{"m.obj:5: the face's edges cross"});
}

TEST_CASE("a malformed OBJ file is refused with its line") {
  const std::string points = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
  checkRefusals(readObjMesh,
                {
                    {"", ":1: there is no vertex"},
                    {points, ":1: there is no face"},
                    {points + "v 1 2", ":4: 'v' needs x y z"},
                    {points + "v 1 2 3 4 5", ":4: 'v' needs x y z"},
                    {points + "v 1,5 2 3", ":4: '1,5' must be a finite number"},
                    {points + "v 1 \\\nnan 3", ":5: 'nan' must be a finite number"},
                    {points + "v1 2 3", ":4: 'v1' is not an OBJ keyword"},
                    {points + "f 1 2 3\n2 1", ":5: '2' is not an OBJ keyword"},
                    {points + "f 1 2", ":4: 'f' needs 3 or more corners"},
                    {points + "f 0 1 2", ":4: '0' names no vertex"},
                    {points + "f 1 2 4", ":4: the face uses vertex 4, but the file has 3"},
                    {points + "f 1 2 4294967299", ":4: '4294967299' is past the last vertex"},
                    {points + "f 1 2 -4\nv 0 0 1", ":4: '-4' counts back"},
                    {points + "f 1 2 2.5", ":4: '2.5' must be a corner"},
                    {points + "f 1 2 3/1/1/1", ":4: '3/1/1/1' must be a corner"},
                });
}

}  // namespace fieldstep::test
