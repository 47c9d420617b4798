#include "scene/src/input_file.h"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <limits>

#include <iconv.h>

#include "fieldstep/error.h"
#include "layouts/src/support/warn.h"

namespace fieldstep::detail {
namespace {

constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

[[noreturn]] void failToRead(const std::filesystem::path& path) {
  throw Error(ErrorCode::FileAccess, "cannot read " + path.string() + ": " + std::strerror(errno));
}

[[noreturn]] void failAsBinary(const std::filesystem::path& path, std::string_view start = {}) {
  failAt(path, 1,
         "this is not a text file" +
             adviceOnFormat(start).value_or(" in UTF-8, or in UTF-16 with a byte-order mark"));
}

bool isUtf16(std::string_view bytes) {
  return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
}

/// `checkBlock` gets all that is read so far, and the latest part of it. It throws to stop early.
template <class Check>
std::string readBytes(const std::filesystem::path& path, std::uint64_t mostBytes,
                      Check checkBlock) {
  constexpr std::size_t kBlock = 1 << 16;
  InputFile file(path);
  const std::optional<std::uint64_t> size = file.bytesLeft();
  const std::uint64_t limit = size ? mostBytes : std::min(mostBytes, kMostPipeBytes);
  std::string bytes;
  const auto makeRoom = [&](std::uint64_t count) {
    // What is made from the bytes takes about as much again.
    if (const auto shortfall = memoryShortfall(2 * static_cast<double>(count))) {
      failIn(path, "reading the file " + *shortfall);
    }
    bytes.reserve(count + kBlock);
  };
  while (const std::size_t count = file.appendTo(bytes, kBlock)) {
    checkBlock(bytes, std::string_view(bytes).substr(bytes.size() - count));
    const std::uint64_t known = std::max<std::uint64_t>(size.value_or(0), bytes.size());
    if (known > limit) {
      failIn(path, (size ? "the file is past the limit of " : "the stream is past the limit of ") +
                       describeSize(limit));
    }
    if (count == kBlock && bytes.capacity() < bytes.size() + kBlock) {
      makeRoom(size == known ? known : 2 * known);
    }
  }
  return bytes;
}

std::string decodeUtf16(std::string& bytes, const std::filesystem::path& path) {
  std::string text(bytes.size() / 2 * 3, '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  text.resize(text.size() - room);
  if (unread != 0 || text.find('\0') != std::string::npos) failAsBinary(path);
  return text;
}

void unifyLineEnds(std::string& text) {
  std::size_t kept = text.find('\r');
  if (kept == std::string::npos) return;
  for (std::size_t at = kept; at < text.size();) {  // At a \r.
    if (text[++at] != '\n') text[kept++] = '\n';
    const std::size_t length = std::min(text.find('\r', at), text.size()) - at;
    std::memmove(text.data() + kept, text.data() + at, length);
    kept += length;
    at += length;
  }
  text.resize(kept);
}

}  // namespace

InputFile::InputFile(std::filesystem::path path)
    : path_(std::move(path)), file_(std::fopen(path_.string().c_str(), "rb")) {
  if (!file_) failToRead(path_);
  std::error_code hasNoSize;
  const std::uintmax_t size = std::filesystem::file_size(path_, hasNoSize);
  if (!hasNoSize) size_ = size;
}

std::optional<std::uint64_t> InputFile::bytesLeft() const {
  if (!size_) return std::nullopt;
  return *size_ - std::min(taken_, *size_);
}

std::string InputFile::read(std::size_t count) {
  constexpr std::size_t kBlock = 1 << 20;  // A pipe may hold far less than was promised.
  std::string bytes;
  bytes.reserve(std::min<std::uint64_t>(count, bytesLeft().value_or(0)));
  while (bytes.size() < count && appendTo(bytes, std::min(count - bytes.size(), kBlock)) != 0) {
  }
  return bytes;
}

std::size_t InputFile::appendTo(std::string& bytes, std::size_t count) {
  const std::size_t before = bytes.size();
  bytes.resize(before + count);
  const std::size_t got = std::fread(bytes.data() + before, 1, count, file_.get());
  if (std::ferror(file_.get()) != 0) failToRead(path_);
  bytes.resize(before + got);
  taken_ += got;
  return got;
}

std::optional<std::string> adviceOnFormat(std::string_view start) {
  using namespace std::string_view_literals;
  constexpr std::pair<std::string_view, const char*> kFormats[] = {
      {"PK\3\4",
       "a zip archive, as .npz and .xlsx files are; save one array with numpy.save, or one sheet "
       "as CSV"},
      {"\x93NUMPY", "a numpy array; as a table or a terrain, its name must end in .npy"},
      {"\x1F\x8B", "compressed with gzip; unpack it first"},
      {"\xD0\xCF\x11\xE0", "an Excel workbook; save one sheet as CSV"},
      {"\xFF\xFE\0\0"sv, "in UTF-32; save it as UTF-8"}};
  for (const auto& [magic, advice] : kFormats) {
    if (start.starts_with(magic)) return std::string(": it is ") + advice;
  }
  return std::nullopt;
}

void refuseUnreadFormat(const std::filesystem::path& path, std::string_view text) {
  constexpr std::pair<std::string_view, const char*> kFormats[] = {
      {"ply\n", "a PLY file; export its points as CSV or XYZ"},
      {"OFF\n", "an OFF mesh; export it as OBJ, or its points as CSV or XYZ"},
      {"# .PCD", "a PCD file; export its points as CSV or XYZ"},
      {"DSAA\n", "a Surfer grid; export it as an Esri ASCII grid"}};
  for (const auto& [start, advice] : kFormats) {
    if (text.starts_with(start)) failAt(path, 1, std::string("this is ") + advice);
  }
}

std::string describeSize(std::uint64_t bytes) {
  return bytes >> 30 != 0 ? std::to_string(bytes >> 30) + " GiB"
                          : std::to_string(bytes >> 20) + " MiB";
}

std::string readBinaryFile(const std::filesystem::path& path, std::string_view magic,
                           const std::string& format) {
  const auto checkStart = [&](std::string_view bytes, std::string_view /*block*/) {
    if (!bytes.starts_with(magic)) failIn(path, "this is not " + format);
  };
  std::string bytes = readBytes(path, std::numeric_limits<std::uint64_t>::max(), checkStart);
  checkStart(bytes, {});  // An empty file has no block.
  return bytes;
}

std::string readTextFile(const std::filesystem::path& path, std::uint64_t mostBytes) {
  std::string text =
      readBytes(path, mostBytes, [&](std::string_view bytes, std::string_view block) {
        if (adviceOnFormat(bytes) ||
            (!isUtf16(bytes) && block.find('\0') != std::string_view::npos)) {
          failAsBinary(path, bytes);
        }
      });
  if (isUtf16(text)) text = decodeUtf16(text, path);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  unifyLineEnds(text);
  return text;
}

void failAt(const std::filesystem::path& path, std::size_t line, const std::string& problem) {
  throw Error(ErrorCode::InvalidFile, path.string() + ':' + std::to_string(line) + ": " + problem);
}

void failIn(const std::filesystem::path& path, const std::string& problem) {
  throw Error(ErrorCode::InvalidFile, path.string() + ": " + problem);
}

void warnAt(const std::filesystem::path& path, std::size_t line, const std::string& problem) {
  warn(path.string() + ':' + std::to_string(line) + ": " + problem);
}

std::string_view takeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

std::string_view takeWord(std::string_view& text) {
  text = trim(text);
  std::string_view word = text.substr(0, text.find_first_of(" \t\xC2"));
  if (!text.substr(word.size()).starts_with(kNoBreakSpace)) {
    word = text.substr(0, text.find_first_of(" \t", word.size()));
  }
  text.remove_prefix(word.size());
  return trim(word);
}

std::string_view trim(std::string_view text) {
  const auto isBlank = [](char letter) { return letter == ' ' || letter == '\t'; };
  while (!text.empty() && (isBlank(text.front()) || text.starts_with(kNoBreakSpace))) {
    text.remove_prefix(isBlank(text.front()) ? 1 : kNoBreakSpace.size());
  }
  while (!text.empty() && (isBlank(text.back()) || text.ends_with(kNoBreakSpace))) {
    text.remove_suffix(isBlank(text.back()) ? 1 : kNoBreakSpace.size());
  }
  return text;
}

std::optional<double> parseNumber(std::string_view text) {
  constexpr std::string_view kTypesetMinus = "\xE2\x88\x92";
  const bool negative = text.starts_with(kTypesetMinus);
  if (negative || text.starts_with('+')) {
    text.remove_prefix(negative ? kTypesetMinus.size() : 1);
    if (text.starts_with('-')) return std::nullopt;
  }
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return negative ? -value : value;
}

}  // namespace fieldstep::detail
