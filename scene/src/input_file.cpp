#include "scene/src/input_file.h"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <memory>

#include "fieldstep/error.h"
#include "layouts/src/warn.h"

namespace fieldstep::detail {
namespace {

[[noreturn]] void failToRead(const std::filesystem::path& path) {
  throw Error(ErrorCode::FileAccess, "cannot read " + path.string() + ": " + std::strerror(errno));
}

[[noreturn]] void failAsBinary(const std::filesystem::path& path) {
  failAt(path, 1, "this is not a text file in UTF-8 or UTF-16");
}

bool isUtf16(std::string_view bytes) {
  return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
}

/// `checkBlock` gets all that is read so far, and the latest part of it. It throws to stop early.
template <class Check>
std::string readBytes(const std::filesystem::path& path, Check checkBlock) {
  const auto close = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.string().c_str(), "rb"));
  if (!file) failToRead(path);

  std::string bytes;
  char block[1 << 16];
  while (const std::size_t count = std::fread(block, 1, sizeof(block), file.get())) {
    bytes.append(block, count);
    checkBlock(bytes, std::string_view(block, count));
  }
  if (std::ferror(file.get()) != 0) failToRead(path);
  return bytes;
}

void appendUtf8(std::string& text, char32_t code) {
  const int trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr char32_t kLeadBits[] = {0x00, 0xC0, 0xE0, 0xF0};
  text += static_cast<char>(kLeadBits[trailing] | (code >> (6 * trailing)));
  for (int byte = trailing - 1; byte >= 0; --byte) {
    text += static_cast<char>(0x80 | ((code >> (6 * byte)) & 0x3F));
  }
}

std::string decodeUtf16(std::string_view bytes, const std::filesystem::path& path) {
  const std::size_t highByte = bytes[0] == '\xFE' ? 0 : 1;
  const auto unitAt = [&](std::size_t at) {
    if (at + 2 > bytes.size()) failAsBinary(path);
    return static_cast<char32_t>(static_cast<unsigned char>(bytes[at + highByte]) << 8 |
                                 static_cast<unsigned char>(bytes[at + 1 - highByte]));
  };
  std::string text;
  for (std::size_t at = 2; at < bytes.size(); at += 2) {
    char32_t code = unitAt(at);
    if (code == 0) failAsBinary(path);
    if ((code & 0xFC00) == 0xD800) {
      at += 2;
      code = 0x10000 + ((code & 0x3FF) << 10) + (unitAt(at) & 0x3FF);
    }
    appendUtf8(text, code);
  }
  return text;
}

void unifyLineEnds(std::string& text) {
  std::size_t kept = text.find('\r');
  if (kept == std::string::npos) return;
  for (std::size_t at = kept; at < text.size(); ++at) {
    if (text[at] != '\r') {
      text[kept++] = text[at];
    } else if (text[at + 1] != '\n') {
      text[kept++] = '\n';
    }
  }
  text.resize(kept);
}

}  // namespace

std::string readBinaryFile(const std::filesystem::path& path, std::string_view magic,
                           const std::string& format) {
  const auto checkStart = [&](std::string_view bytes, std::string_view /*block*/) {
    if (!bytes.starts_with(magic)) failIn(path, "this is not " + format);
  };
  std::string bytes = readBytes(path, checkStart);
  checkStart(bytes, {});  // An empty file has no block.
  return bytes;
}

std::string readTextFile(const std::filesystem::path& path) {
  std::string text = readBytes(path, [&](std::string_view bytes, std::string_view block) {
    if (!isUtf16(bytes) && block.find('\0') != std::string_view::npos) failAsBinary(path);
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
  const std::string_view word = text.substr(0, text.find_first_of(" \t"));
  text.remove_prefix(word.size());
  return trim(word);
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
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
