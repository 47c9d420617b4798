#include <algorithm>
#include <charconv>
#include <limits>

#include "fieldstep/shape_files.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/support/text.h"
#include "scene/src/input_file.h"
#include "scene/src/triangulate.h"

namespace fieldstep {

using namespace detail;

namespace {

struct Word {
  std::string_view text;
  std::size_t line;
};

bool isLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
bool isVertex(std::string_view keyword) { return keyword == "v" || keyword == "V"; }
bool isFace(std::string_view keyword) { return keyword == "f" || keyword == "F"; }

std::optional<std::int64_t> parseIndex(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  std::int64_t index = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), index);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return index;
}

/// The v of v, v/vt, v//vn or v/vt/vn.
std::optional<std::int64_t> parseCorner(std::string_view text) {
  const std::optional<std::int64_t> vertex = parseIndex(text.substr(0, text.find('/')));
  for (int slashes = 1; text.find('/') != std::string_view::npos; ++slashes) {
    text.remove_prefix(text.find('/') + 1);
    const std::string_view part = text.substr(0, text.find('/'));
    if (slashes > 2 || (!part.empty() && !parseIndex(part))) return std::nullopt;
  }
  return vertex;
}

class ObjFile {
 public:
  explicit ObjFile(const std::filesystem::path& path) : path_(path) {
    const std::string text = readTextFile(path);
    std::vector<Word> statement;
    bool continued = false;
    std::size_t number = 0;
    for (std::string_view rest = text; !rest.empty();) {
      std::string_view line = takeLine(rest);
      ++number;
      line = trim(line.substr(0, line.find('#')));
      const bool continues = line.ends_with('\\');
      if (continues) line.remove_suffix(1);
      std::string_view word = takeWord(line);
      // A backslash may only end a Windows path, and must not swallow the vertex or face below.
      if (!continued || isVertex(word) || isFace(word)) {
        read(statement);
        statement.clear();
      }
      for (; !word.empty(); word = takeWord(line)) statement.push_back({word, number});
      continued = continues;
    }
    read(statement);
    if (vertices_.empty()) failAt(path_, 1, "there is no vertex: an OBJ file has lines 'v x y z'");
  }

  std::vector<Vec3> vertices() && { return std::move(vertices_); }

  TriangleMesh mesh() && {
    if (faces_.empty()) failAt(path_, 1, "there is no face: a mesh needs lines such as 'f 1 2 3'");
    const std::size_t count = corners_.size() - 2 * faces_.size();
    if (const auto shortfall = memoryShortfall(static_cast<double>(count) * kBytesPerTriangle)) {
      failIn(path_, "a mesh of " + std::to_string(count) + " triangles " + *shortfall);
    }
    std::vector<Triangle> triangles;
    bool warned = false;
    for (const Face& face : faces_) {
      const auto corners = std::span(corners_).subspan(face.first, face.count);
      const std::size_t last = *std::max_element(corners.begin(), corners.end());
      if (last >= vertices_.size()) {
        failAt(path_, face.line,
               "the face uses vertex " + std::to_string(last + 1) + ", but the file has " +
                   std::to_string(vertices_.size()));
      }
      if (!triangulate(vertices_, corners, triangles) && !warned) {
        warnAt(path_, face.line, "the face's edges cross, so its triangles overlap");
        warned = true;
      }
    }
    try {
      return {std::move(vertices_), std::move(triangles)};
    } catch (const ParameterError& error) {
      failAt(path_, 1, std::string("the mesh's ") + error.what());
    }
  }

 private:
  struct Face {
    std::size_t first;
    std::size_t count;
    std::size_t line;
  };

  [[noreturn]] void fail(const Word& word, const std::string& problem) const {
    failAt(path_, word.line, quote(word.text) + ' ' + problem);
  }

  void read(std::span<const Word> statement) {
    if (statement.empty()) return;
    const Word& keyword = statement.front();
    if (isVertex(keyword.text)) return readVertex(keyword, statement.subspan(1));
    if (isFace(keyword.text)) return readFace(keyword, statement.subspan(1));
    // To skip a damaged vertex would renumber all that follow.
    const std::string_view initial = keyword.text.substr(0, 1);
    if (!isLetter(initial[0]) ||
        ((isVertex(initial) || isFace(initial)) && !isLetter(keyword.text[1]))) {
      fail(keyword, "is not an OBJ keyword: a line starts with v, f or the like, and a space");
    }
  }

  void readVertex(const Word& keyword, std::span<const Word> words) {
    const std::size_t count = words.size();
    if (count != 3 && count != 4 && count != 6 && count != 7) {
      fail(keyword, "needs x y z, and then perhaps a weight or a colour, but has " +
                        std::to_string(count) + " numbers");
    }
    std::array<double, 7> numbers{};
    for (std::size_t i = 0; i < count; ++i) {
      const std::optional<double> value = parseNumber(words[i].text);
      if (!value || (i < 3 && !isFinite(*value))) {
        fail(words[i],
             "must be a finite number; OBJ has decimal points, and spaces between numbers");
      }
      numbers[i] = *value;
    }
    vertices_.push_back({numbers[0], numbers[1], numbers[2]});
  }

  void readFace(const Word& keyword, std::span<const Word> words) {
    if (words.size() < 3) {
      fail(keyword, "needs 3 or more corners, but has " + std::to_string(words.size()));
    }
    if (words.size() > kMostFaceCorners) {
      fail(keyword, "is past the limit of " + std::to_string(kMostFaceCorners) +
                        " corners; export the mesh as triangles");
    }
    faces_.push_back({corners_.size(), words.size(), keyword.line});
    for (const Word& word : words) {
      const std::optional<std::int64_t> index = parseCorner(word.text);
      if (!index) fail(word, "must be a corner in whole numbers: v, v/vt, v//vn or v/vt/vn");
      if (*index == 0) fail(word, "names no vertex: they count from 1");
      const std::int64_t vertex = *index > 0 ? *index - 1 : std::ssize(vertices_) + *index;
      if (vertex < 0) fail(word, "counts back past the first vertex");
      if (vertex > std::numeric_limits<std::uint32_t>::max()) fail(word, "is past the last vertex");
      corners_.push_back(static_cast<std::uint32_t>(vertex));
    }
  }

  std::filesystem::path path_;
  std::vector<Vec3> vertices_;
  std::vector<std::uint32_t> corners_;
  std::vector<Face> faces_;
};

}  // namespace

TriangleMesh readObjMesh(const std::filesystem::path& path) {
  return inStandardFloatMode([&] { return ObjFile(path).mesh(); });
}

std::vector<Vec3> readObjVertices(const std::filesystem::path& path) {
  return inStandardFloatMode([&] { return ObjFile(path).vertices(); });
}

}  // namespace fieldstep
