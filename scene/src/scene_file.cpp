// Reading a scene file, and setting one of its keys by its path.

#include "scene/src/scene_file.h"

#include <algorithm>
#include <charconv>

#include "layouts/src/support/suggest.h"
#include "layouts/src/support/text.h"
#include "scene/src/document.h"
#include "scene/src/input_file.h"
#include "scene/src/section.h"

namespace fieldstep::detail {
namespace {

constexpr std::string_view kListedTables[] = {"bodies",     "field",     "collider",
                                              "emitter",    "soft_body", "gravity_field",
                                              "pair_force", "sink",      "joint"};

std::optional<std::size_t> indexIn(std::string_view part) {
  std::size_t index = 0;
  const auto [end, error] = std::from_chars(part.data(), part.data() + part.size(), index);
  if (error == std::errc{} && end == part.data() + part.size()) return index;
  return std::nullopt;
}

/// An index, or x, y, z or w.
std::optional<std::size_t> componentIn(std::string_view part) {
  const std::size_t axis =
      part.size() == 1 ? std::string_view("xyzw").find(part) : std::string::npos;
  return axis != std::string::npos ? axis : indexIn(part);
}

/// Follows a setting's key through a document, and stores its value at the end.
class KeyWalk {
 public:
  KeyWalk(Document& document, const Setting& setting) : document_(document), setting_(setting) {
    splitKey();
  }

  std::string store() {
    const std::string& top = parts_.front();
    const bool isListed = std::count(std::begin(kListedTables), std::end(kListedTables), top) != 0;
    if (!isListed && top != "world" && top != "name") {
      if (parts_.size() == 1) fail("a key starts with its table, as in world.dt");
      Keys tables{"world"};
      tables.insert(tables.end(), std::begin(kListedTables), std::end(kListedTables));
      fail("unknown table " + quote(top) + suggest(top, tables));
    }
    if (!isListed || parts_.size() == 1) {
      enterTable(document_.root);
    } else if (toml::node* tables = document_.root.get(top)) {
      take(top);
      enterOneOf(*tables);
    } else {
      fail("the scene has no [[" + top + "]]");
    }
    path_.pop_back();  // The last dot.
    return path_;
  }

 private:
  [[noreturn]] void fail(const std::string& problem) const {
    throw Error(ErrorCode::InvalidFile, setting_.origin + ": " + problem);
  }

  /// At dots and brackets, but not within quotes.
  void splitKey() {
    constexpr std::size_t kMostParts = 16;
    parts_.emplace_back();
    char openQuote = 0;
    for (const char letter : setting_.key) {
      if (openQuote != 0 ? letter == openQuote : letter == '"' || letter == '\'') {
        openQuote = openQuote != 0 ? '\0' : letter;
      } else if (openQuote == 0 && (letter == '.' || letter == '[')) {
        parts_.emplace_back();
      } else if (openQuote != 0 || letter != ']') {
        parts_.back() += letter;
      }
    }
    if (openQuote != 0 || parts_.size() > kMostParts ||
        std::count(parts_.begin(), parts_.end(), "") != 0) {
      fail(quote(setting_.key) + " is not a key such as world.dt or field.0.strength");
    }
  }

  const std::string& part() const { return parts_[next_]; }
  bool isAtLastPart() const { return next_ + 1 == parts_.size(); }
  void take(const std::string& spelling) {
    path_ += spelling + '.';
    ++next_;
  }

  void noteOrigin(const toml::node& node) {
    document_.origins[&node] = setting_.origin;
    if (const auto* array = node.as_array()) {
      for (const toml::node& item : *array) noteOrigin(item);
    } else if (const auto* table = node.as_table()) {
      for (const auto& [key, item] : *table) noteOrigin(item);
    }
  }

  void enter(toml::node& node) {
    if (auto* table = node.as_table()) return enterTable(*table);
    if (node.is_array_of_tables()) return enterOneOf(node);
    if (auto* array = node.as_array()) return enterList(*array);
    fail(quote(parts_[next_ - 1]) + " is " + kindOf(node) + ", which has no " + quote(part()));
  }

  void enterTable(toml::table& table) {
    const std::string& key = part();
    const bool isLast = isAtLastPart();
    take(key);
    if (isLast)
      return noteOrigin(table.insert_or_assign(key, setting_.value->node()).first->second);
    if (!table.contains(key)) {
      if (componentIn(part())) fail(quote(key) + " is not in the scene, so it must be set whole");
      noteOrigin(table.insert(key, toml::table{}).first->second);
    }
    enter(*table.get(key));
  }

  void enterList(toml::array& list) {
    const std::optional<std::size_t> index = componentIn(part());
    if (!index || *index >= list.size()) {
      fail(quote(parts_[next_ - 1]) + " is " + kindOf(list) + ", counted from 0, and has no " +
           quote(part()));
    }
    const bool isLast = isAtLastPart();
    take(std::to_string(*index));
    if (!isLast) return enter(list[*index]);
    noteOrigin(*list.replace(list.cbegin() + *index, setting_.value->node()));
  }

  /// Picks by index or by name. If there is only one, the key may leave that out.
  void enterOneOf(toml::node& node) {
    std::vector<toml::table*> tables;
    if (node.is_table()) tables.push_back(node.as_table());
    if (node.is_array_of_tables()) {
      for (toml::node& item : *node.as_array()) tables.push_back(item.as_table());
    }
    const std::string kind = parts_[next_ - 1];
    if (tables.empty()) fail("the scene has no " + quote(kind) + " table");

    std::optional<std::size_t> index = indexIn(part());
    Keys names;
    for (std::size_t i = 0; !indexIn(part()) && i < tables.size(); ++i) {
      const auto* name = tables[i]->get_as<std::string>("name");
      if (name != nullptr) names.push_back(name->get());
      if (name == nullptr || name->get() != part() || isAtLastPart()) continue;
      if (index) fail("several are named " + quote(part()) + ", so give an index");
      index = i;
    }
    if (!index && tables.size() == 1 && (isAtLastPart() || tables[0]->contains(part()))) {
      path_ += "0.";
      return enterTable(*tables[0]);
    }
    const std::string choice = "an index from 0 to " + std::to_string(tables.size() - 1);
    if (!index && isAtLastPart()) fail("say which " + quote(kind) + ", by its name or " + choice);
    if (!index || *index >= tables.size()) {
      fail(quote(part()) + " after " + quote(kind) + " is neither a name nor " + choice +
           (names.empty() ? "" : suggest(part(), names)));
    }
    if (isAtLastPart()) fail("the key ends at a whole table; add one of its keys");
    take(std::to_string(*index));
    enterTable(*tables[*index]);
  }

  Document& document_;
  const Setting& setting_;
  std::vector<std::string> parts_;
  std::size_t next_ = 0;
  std::string path_;
};

void findFileNames(const toml::node& node, bool isUnderFileKey, std::vector<std::string>& names) {
  if (const auto* text = node.as_string(); text != nullptr && isUnderFileKey) {
    names.push_back(text->get());
  } else if (const auto* array = node.as_array()) {
    for (const toml::node& item : *array) findFileNames(item, isUnderFileKey, names);
  } else if (const auto* table = node.as_table()) {
    for (const auto& [key, item] : *table) findFileNames(item, key.str().ends_with("file"), names);
  }
}

}  // namespace

Setting Setting::fromArgument(std::string_view assignment) {
  const std::string origin = "--set " + quote(assignment);
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) {
    throw Error(ErrorCode::InvalidArgument, origin + ": it must be KEY=VALUE, as in world.dt=0.01");
  }
  const std::string_view text = trim(assignment.substr(equals + 1));
  std::optional<SettingValue> value = parseValue(text);
  if (!value) {
    const std::optional<double> number = parseNumber(text);
    value = SettingValue{number ? toml::array{*number} : toml::array{std::string(text)}};
  }
  return {std::string(trim(assignment.substr(0, equals))), origin,
          std::make_shared<SettingValue>(std::move(*value))};
}

SceneFile::SceneFile(const std::filesystem::path& path)
    : SceneFile(path, std::make_shared<std::string>(readTextFile(path, kMostSceneBytes))) {}

SceneFile::SceneFile(const std::filesystem::path& path, std::shared_ptr<const std::string> text)
    : text_(std::move(text)), document_(std::make_shared<Document>(path, *text_)) {}

SceneFile SceneFile::fresh() const {
  SceneFile copy(document_->path, text_);
  copy.document_->sharedFiles = document_->sharedFiles;
  return copy;
}

void SceneFile::shareDataFiles() { document_->sharedFiles.emplace(); }

std::vector<std::filesystem::path> SceneFile::dataFiles(std::span<const Setting> settings) const {
  std::vector<std::string> names;
  findFileNames(document_->root, false, names);
  for (const Setting& setting : settings) {
    findFileNames(setting.value->node(), setting.key.ends_with("file"), names);
  }
  std::vector<std::filesystem::path> files;
  files.reserve(names.size());
  for (const std::string& name : names) files.push_back(document_->pathOf(name));
  return files;
}

std::string SceneFile::set(const Setting& setting) { return KeyWalk(*document_, setting).store(); }

}  // namespace fieldstep::detail
