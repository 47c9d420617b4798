// An Esri ASCII grid: lines of a key and a value, and then the heights, from north to south.

#include <algorithm>
#include <cmath>
#include <map>

#include "layouts/src/support/text.h"
#include "scene/src/csv_line.h"
#include "scene/src/heights.h"
#include "scene/src/input_file.h"

namespace fieldstep::detail {

std::optional<Heights> readEsriGrid(const std::filesystem::path& path, std::string_view text) {
  std::map<std::string, double> keys;
  std::size_t line = 0;
  for (std::string_view rest = text; !rest.empty(); text = rest, ++line) {
    std::string_view words = takeLine(rest);
    const std::string key = toLower(takeWord(words));
    if (key.empty() || key.starts_with('#')) continue;
    const std::optional<double> value = parseCell(trim(words));
    if (parseCell(key) || !value) break;
    keys[key] = *value;
  }
  if (!keys.contains("ncols")) return std::nullopt;

  const auto countOf = [&](const std::string& key) {
    const double count = keys[key];
    if (count >= 2 && count <= 1e9 && count == std::floor(count))
      return static_cast<std::size_t>(count);
    failIn(path, "this Esri grid's " + key + " must be a whole number of 2 or more");
  };
  Heights grid{countOf("ncols"), countOf("nrows")};
  if (keys["dx"] != keys["dy"])
    failIn(path, "a terrain's cells must be square, but dx and dy differ");
  grid.spacing = keys[keys.contains("cellsize") ? "cellsize" : "dx"];
  if (!(grid.spacing > 0)) failIn(path, "this Esri grid needs a cellsize above 0");
  const std::size_t count = grid.columns * grid.rows;
  requireRoomForHeights(path, static_cast<double>(std::min(count, text.size() / 2 + 1)));

  while (!text.empty()) {
    ++line;
    for (std::string_view words = takeLine(text), word;
         !(word = takeWord(words)).empty() && word[0] != '#';) {
      const std::optional<double> height = parseCell(word);
      if (!height || std::isinf(*height))
        failAt(path, line, quote(word) + " must be a finite height");
      grid.values.push_back(*height);
    }
  }
  if (grid.values.size() != count) {
    failIn(path, "ncols and nrows call for " + std::to_string(count) + " heights, but there are " +
                     std::to_string(grid.values.size()));
  }
  fillGaps(path, grid.values, keys.try_emplace("nodata_value", kUsualNoData).first->second);
  return grid;
}

}  // namespace fieldstep::detail
