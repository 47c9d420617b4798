#include "scene/src/scene_text.h"

#include <algorithm>

#include "layouts/src/support/text.h"
#include "scene/src/input_file.h"
#include "scene/src/input_limits.h"

namespace fieldstep::detail {
namespace {

bool isAscii(char letter) { return static_cast<unsigned char>(letter) < 0x80; }

bool startsWithAny(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::any_of(starts.begin(), starts.end(), [&](auto s) { return text.starts_with(s); });
}

/// Each list ends with the same characters in Windows-1252.
bool startsWithTypesetQuote(std::string_view text) {
  return startsWithAny(text, {"\u2018", "\u2019", "\u201C", "\u201D", "\u201E", "\u00AB", "\u00BB",
                              "\x91", "\x92", "\x93", "\x94", "\x84"});
}

bool startsWithTypesetMinus(std::string_view text) {
  return startsWithAny(text, {"\u2212", "\u2010", "\u2011", "\u2013", "\u2014", "\x96", "\x97"});
}

/// The length of the unusual or invisible space that starts the text, or 0.
std::size_t oddSpaceAt(std::string_view text) {
  for (const std::string_view space :
       {"\u00A0", "\u2009", "\u200B", "\u202F", "\u3000", "\uFEFF", "\xA0"}) {
    if (text.starts_with(space)) return space.size();
  }
  return 0;
}

/// The length of the string that starts the text. One left open ends where it could go no further.
std::size_t stringLength(std::string_view text) {
  const char mark = text.front();
  const std::string fence(text.starts_with(std::string(3, mark)) ? 3 : 1, mark);
  for (std::size_t at = fence.size(); at < text.size(); ++at) {
    if (text[at] == '\n' && fence.size() == 1) return at;
    if (text[at] == '\\' && mark == '"') {
      ++at;
    } else if (text.substr(at).starts_with(fence)) {
      // Quotes just before a long string's last three belong to it.
      return fence.size() == 1 ? at + 1 : std::min(text.find_first_not_of(mark, at), text.size());
    }
  }
  return text.size();
}

class TomlScan {
 public:
  TomlScan(const std::filesystem::path& path, std::string_view text) : path_(path), rest_(text) {}

  PlainToml run() && {
    plain_.reserve(rest_.size());
    while (!rest_.empty()) {
      const char letter = rest_.front();
      if (letter == '#') {
        rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
      } else if (letter == '"' || letter == '\'') {
        keep(stringLength(rest_));
      } else if (isAscii(letter)) {
        if (letter == '[') noteBreak();
        count(letter);
        keep(1);
      } else {
        replaceSpace();
      }
    }
    if (const auto shortfall =
            memoryShortfall(static_cast<double>(values_) * kBytesPerSceneValue)) {
      failIn(path_, "the scene " + *shortfall + "; move long lists to a 'file'");
    }
    return {std::move(plain_), std::move(breaks_)};
  }

 private:
  [[noreturn]] void fail(const std::string& problem) const {
    failAt(path_, 1 + std::count(plain_.begin(), plain_.end(), '\n'), problem);
  }

  void keep(std::size_t length) {
    plain_ += rest_.substr(0, length);
    rest_.remove_prefix(length);
  }

  void noteBreak() {
    constexpr std::size_t kTablesPerPart = 1000;
    if (depth_ != 0 || inValue_ || tables_ < (breaks_.size() + 1) * kTablesPerPart) return;
    const std::string_view line = rest_.substr(0, rest_.find_first_of("#\n"));
    const std::size_t lineStart = plain_.find_last_not_of(" \t") + 1;
    if (line.starts_with("[[") && line.find('.') == std::string_view::npos &&
        plain_[lineStart - 1] == '\n') {
      breaks_.push_back(lineStart);
    }
  }

  /// The parser recurses for each bracket and for each part of a dotted key.
  void count(char letter) {
    if (letter == '\n' || letter == ',' || letter == '=') dots_ = 0;
    if (letter == '\n') inValue_ &= depth_ > 0;
    inValue_ |= letter == '=';
    if (letter == ',' || letter == '=' || letter == '[' || letter == '.') {
      values_ += letter != '.' || !inValue_ ? 1 : 0;
    }
    if (letter == '{' || (letter == '[' && depth_ == 0 && !inValue_)) ++tables_;
    if (letter == '{' || letter == '[') ++depth_;
    if (letter == '}' || letter == ']') depth_ = std::max(depth_ - 1, 0);
    if (letter == '.') ++dots_;

    if (dots_ >= kMostSceneNesting || depth_ > kMostSceneNesting) {
      fail(std::string(dots_ >= kMostSceneNesting ? "keys" : "lists and tables") +
           " are nested too deeply: the limit is " + std::to_string(kMostSceneNesting));
    }
    if (tables_ > kMostSceneTables) {
      fail("the scene is past the limit of " + std::to_string(kMostSceneTables) +
           " tables; one table can take many bodies from a 'file'");
    }
  }

  /// Outside strings and comments, TOML has only ASCII.
  void replaceSpace() {
    if (const std::size_t length = oddSpaceAt(rest_)) {
      rest_.remove_prefix(length);
      plain_ += ' ';
      return;
    }
    const std::string place = quote(trim(rest_.substr(0, rest_.find('\n'))));
    if (startsWithTypesetQuote(rest_)) {
      fail(place + " starts with a typographic quote; type a straight one, \"");
    }
    if (startsWithTypesetMinus(rest_)) {
      fail(place + " starts with a typographic minus sign or dash; type a plain one, -");
    }
    fail(place + " starts with a character that TOML allows only in quotes or after a #");
  }

  const std::filesystem::path& path_;
  std::string_view rest_;
  std::string plain_;
  std::vector<std::size_t> breaks_;
  std::size_t values_ = 0;
  std::size_t tables_ = 0;
  int depth_ = 0;
  int dots_ = 0;
  bool inValue_ = false;
};

/// With each digit as 0, so that a pattern can be sought as plain text.
std::string outlineOf(std::string_view line) {
  std::string outline(line);
  std::replace_if(
      outline.begin(), outline.end(), [](char c) { return c >= '0' && c <= '9'; }, '0');
  return outline + '\n';
}

}  // namespace

PlainToml plainToml(const std::filesystem::path& path, std::string_view text) {
  return TomlScan(path, text).run();
}

std::string adviceOnLine(std::string_view line) {
  const std::string outline = outlineOf(line);
  const auto has = [&](std::initializer_list<std::string_view> parts) {
    return std::any_of(parts.begin(), parts.end(),
                       [&](auto part) { return outline.find(part) != std::string::npos; });
  };
  if (has({"\\"})) return "; write a path with / in place of each backslash";
  if (has({"\u2019", "\u201C", "\u201D", "\x92", "\x94"})) {
    return "; close a string with a straight quote, not a typographic one";
  }
  if (!std::all_of(line.begin(), line.end(), isAscii)) return "; save the scene as UTF-8";
  if (has({",}", ", }"})) return "; remove the comma before }";
  if (std::count(line.begin(), line.end(), '{') > std::count(line.begin(), line.end(), '}')) {
    return "; a table in braces must close on the line where it opens";
  }
  if (has({"0;"})) return "; separate numbers with commas, and write decimals with a point";
  if (has({"0/0", "0 / 0"})) return "; put a fraction in quotes, as in \"1/60\"";
  if (has({" .0", "[.0", ",.0", "-.0", "=.0", "0.\n", "0.,", "0.]", "0. "})) {
    return "; write a digit on each side of a decimal point, as in 0.5 or 5.0";
  }
  if (has({"0,0"})) return "; write decimals with a point, and no commas between thousands";
  return {};
}

}  // namespace fieldstep::detail
