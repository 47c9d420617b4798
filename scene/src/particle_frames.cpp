#include "scene/src/particle_frames.h"

#include "geometry/src/bounds.h"
#include "layouts/src/support/text.h"
#include "layouts/src/support/warn.h"
#include "scene/src/csv_line.h"
#include "scene/src/input_file.h"

namespace fieldstep::detail {
namespace {

Cells wordsOf(std::string_view line) {
  Cells words;
  splitLine(line.substr(0, kMostTableLineBytes), ' ', words);
  return words;
}

std::optional<std::size_t> wholeNumberIn(std::string_view text) {
  text = trim(text);
  if (text.find_first_not_of("0123456789") != std::string_view::npos) return std::nullopt;
  const std::optional<double> number = parseNumber(text);
  return number && *number < 1e15 ? std::optional(static_cast<std::size_t>(*number)) : std::nullopt;
}

/// Three coordinates, with perhaps an element before them.
bool isAtomRow(const Cells& words) {
  const auto isNumber = [](std::string_view word) { return parseNumber(word).has_value(); };
  const std::size_t first = !words.empty() && !isNumber(words[0]) ? 1 : 0;
  return words.size() >= first + 3 && std::all_of(&words[first], &words[first] + 3, isNumber);
}

class FrameScan {
 public:
  enum class Format { None, Lammps, Xyz, Pts };

  FrameScan(const std::filesystem::path& path, std::string_view text)
      : path_(path), text_(text), rest_(text) {}

  Format format(const TableKind& kind) {
    if (isAtEnd()) return Format::None;
    std::string_view ahead = rest_;
    const std::string_view first = takeLine(ahead);
    if (trim(first).starts_with("ITEM:")) return Format::Lammps;
    if (!wholeNumberIn(first)) return Format::None;
    const std::string_view comment = takeLine(ahead);
    if (toLower(comment).find("properties=") != std::string::npos) return Format::Xyz;
    const Cells second =
        wordsOf(comment.substr(trim(comment).starts_with('#') ? comment.find('#') + 1 : 0));
    const Cells third = wordsOf(takeLine(ahead));
    if (isRowOfNumbers(second) && second.size() >= 3 &&
        (third.size() <= 1 || third.size() == second.size())) {
      return Format::Pts;
    }
    const bool isHeader = second.size() == third.size() && namesPosition(second, kind);
    return isAtomRow(third) && !isHeader ? Format::Xyz : Format::None;
  }

  /// Whether it has read a count, but not all the rows that go with that.
  bool isWithinFrame() const { return isWithinFrame_; }

  /// Passes over blank lines.
  bool isAtEnd() {
    for (std::string_view ahead = rest_; !rest_.empty() && trim(takeLine(ahead)).empty();)
      nextLine();
    return rest_.empty();
  }

  ParticleFrame nextXyz(Format format) {
    const std::size_t count = nextCount();
    const std::string_view comment = format == Format::Xyz ? nextLine() : "";
    const std::size_t key = toLower(comment).find("properties=");
    ParticleFrame frame;
    if (key != std::string::npos) {
      frame.names = namesOfProperties(comment.substr(key));
    } else {
      const Cells row = wordsOf(rest_.substr(0, rest_.find('\n')));
      const bool hasRoom = format == Format::Xyz && row.size() > 3;
      frame.guessesElement = hasRoom && startsWithAtomicNumbers(count);
      const bool hasElement = frame.guessesElement || (hasRoom && !parseNumber(row[0]));
      frame.names = {"x", "y", "z"};
      if (hasElement) frame.names.insert(frame.names.begin(), "species");
      frame.names.resize(std::max(frame.names.size(), row.size()));
    }
    takeRows(count, frame);
    return frame;
  }

  ParticleFrame nextLammps() {
    std::optional<std::size_t> count;
    std::optional<std::pair<Vec3, Vec3>> box;
    for (std::string_view item; !(item = trim(nextLine())).starts_with("ITEM: ATOMS") || !count;) {
      if (item.starts_with("ITEM: NUMBER OF ATOMS")) count = nextCount();
      if (item.starts_with("ITEM: BOX BOUNDS")) box = nextBox();
      if (item.starts_with("ITEM: UNITS")) noteUnits(trim(nextLine()));
      if (rest_.empty())
        fail("this LAMMPS dump ends before its 'ITEM: NUMBER OF ATOMS' and 'ITEM: ATOMS'");
    }
    const Cells words = wordsOf(line_);
    ParticleFrame frame{.names = {words.begin() + 2, words.end()}};
    for (std::size_t i = 0; i < frame.names.size(); ++i) {
      const std::string& name = frame.names[i];
      const std::size_t axis = std::string_view("xyz").find(name.substr(0, 1));
      if (axis == std::string_view::npos || name.empty() ||
          (name.substr(1) != "s" && name.substr(1) != "su"))
        continue;
      if (box) frame.shares[i] = {box->first.*kAxes[axis], box->second.*kAxes[axis]};
      if (box || std::ranges::count(words, "x") + std::ranges::count(words, "xu") != 0) continue;
      fail("places as shares of a tilted box cannot be read; dump x y z in place of xs ys zs");
    }
    takeRows(*count, frame);
    return frame;
  }

 private:
  [[noreturn]] void fail(const std::string& problem) const {
    failAt(path_, 1 + std::count(text_.data(), line_.data(), '\n'), problem);
  }

  std::string_view nextLine() { return line_ = takeLine(rest_); }

  bool startsWithAtomicNumbers(std::size_t rows) const {
    constexpr std::size_t kElements = 118;
    for (std::string_view ahead = rest_; rows-- != 0;) {
      std::string_view line = takeLine(ahead);
      const std::size_t number = wholeNumberIn(takeWord(line)).value_or(0);
      if (number == 0 || number > kElements) return false;
    }
    return true;
  }

  std::size_t nextCount() {
    const std::optional<std::size_t> count = wholeNumberIn(nextLine());
    if (!count) fail("a count of particles must come here, but the line is " + quote(trim(line_)));
    return *count;
  }

  /// Nothing if it is tilted.
  std::optional<std::pair<Vec3, Vec3>> nextBox() {
    std::pair<Vec3, Vec3> box;
    for (const auto axis : kAxes) {
      const Cells words = wordsOf(nextLine());
      if (!isRowOfNumbers(words) || (words.size() > 2 && parseCell(words[2]) != 0))
        return std::nullopt;
      box.first.*axis = parseCell(words[0]).value_or(0);
      box.second.*axis = parseCell(words[1]).value_or(0) - box.first.*axis;
    }
    return box;
  }

  void noteUnits(std::string_view units) const {
    if (units == "si" || units == "lj") return;
    warn(path_.string() + ": its LAMMPS units are " + quote(units) +
         ", but its values are taken as SI");
  }

  /// From "Properties=species:S:1:pos:R:3 ...".
  std::vector<std::string> namesOfProperties(std::string_view text) const {
    text.remove_prefix(text.find('=') + 1);
    Cells parts;
    splitLine(wordsOf(text).empty() ? "" : wordsOf(text).front(), ':', parts);
    std::vector<std::string> names;
    for (std::size_t i = 0; i < parts.size(); i += 3) {
      const std::size_t width = i + 2 < parts.size() ? wholeNumberIn(parts[i + 2]).value_or(0) : 0;
      if (width == 0 || names.size() + width > kMostTableLineBytes / 2) {
        fail("each of the Properties must be NAME:TYPE:COUNT, as in pos:R:3");
      }
      for (std::size_t k = 0; k < width; ++k) {
        names.push_back(std::string(parts[i]) + (width == 1 ? "" : ':' + std::to_string(k)));
      }
    }
    return names;
  }

  void takeRows(std::size_t count, ParticleFrame& frame) {
    isWithinFrame_ = true;
    frame.begin = text_.size() - rest_.size();
    for (std::size_t row = 0; row < count; ++row) {
      const std::string_view line = isAtEnd() ? "" : trim(nextLine());
      if (line.find_first_of(" \t") != std::string_view::npos && !line.starts_with("ITEM:"))
        continue;
      fail("the frame ends after " + std::to_string(row) + " of the " + std::to_string(count) +
           " particles that it announces");
    }
    frame.end = text_.size() - rest_.size();
    isWithinFrame_ = false;
  }

  const std::filesystem::path& path_;
  std::string_view text_;
  std::string_view rest_;
  std::string_view line_ = text_;  // The last that was taken.
  bool isWithinFrame_ = false;
};

}  // namespace

std::optional<ParticleFrame> findParticleFrame(const std::filesystem::path& path,
                                               std::string_view text, const TableKind& kind) {
  FrameScan scan(path, text);
  const FrameScan::Format format = scan.format(kind);
  if (format == FrameScan::Format::None) return std::nullopt;
  const std::optional<std::int64_t> asked = kind.advice.options.frame;
  std::vector<ParticleFrame> frames;
  // Frames after the one that is wanted may be damaged.
  while (!scan.isAtEnd() && (!asked || std::ssize(frames) - 1 != *asked || *asked < 0)) {
    try {
      frames.push_back(format == FrameScan::Format::Lammps ? scan.nextLammps()
                                                           : scan.nextXyz(format));
    } catch (const Error& error) {
      if (frames.empty() || format == FrameScan::Format::Pts || !scan.isWithinFrame() ||
          !scan.isAtEnd())
        throw;
      warn(std::string(error.what()) + ", so it is left out");  // Its run may still be writing it.
    }
  }
  if (format == FrameScan::Format::Pts) {
    frames.front().end = frames.back().end;
    frames.front().hasInnerCounts = true;
    frames.resize(1);
  }
  const std::string count = std::to_string(frames.size());
  if (!asked && frames.size() > 1) {
    warn(path.string() + ": took the last of its " + count +
         " frames; a scene can choose with 'frame'");
  }
  const std::int64_t index = asked.value_or(-1) + (asked.value_or(-1) < 0 ? std::ssize(frames) : 0);
  if (index < 0 || index >= std::ssize(frames)) {
    failIn(path, "'frame' is " + std::to_string(*asked) + ", but the file has " + count +
                     ", counted from 0");
  }
  return std::move(frames[index]);
}

}  // namespace fieldstep::detail
