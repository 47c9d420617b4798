#include "scene/src/npy_header.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "layouts/src/support/text.h"
#include "scene/src/column_names.h"
#include "scene/src/input_limits.h"

namespace fieldstep::detail {
namespace {

template <class Value>
Value loadItem(const char* item, bool bigEndian) {
  char bytes[sizeof(Value)];
  std::memcpy(bytes, item, sizeof(Value));
  if (bigEndian != (std::endian::native == std::endian::big)) {
    std::reverse(std::begin(bytes), std::end(bytes));
  }
  return std::bit_cast<Value>(bytes);
}

template <class Unsigned>
double integerAt(const char* item, const NpyType& type) {
  const auto bits = loadItem<Unsigned>(item, type.bigEndian);
  return type.kind == 'u' ? static_cast<double>(bits)
                          : static_cast<double>(static_cast<std::make_signed_t<Unsigned>>(bits));
}

double fromFloat16(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  double size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? std::numeric_limits<double>::infinity() : std::nan("");
  return bits >> 15 != 0 ? -size : size;
}

/// Reads the little of Python that a header has.
class NpyDict {
 public:
  NpyDict(const std::filesystem::path& path, std::string_view text) : path_(path), rest_(text) {}

  NpyHeader read() && {
    bool hasShape = false;
    bool hasOrder = false;
    expect("{");
    readItemsUpTo("}", [&] {
      const std::string_view key = takeString();
      expect(":");
      if (key == "descr" && header_.fields.empty()) {
        readDescription();
      } else if (key == "shape" && !std::exchange(hasShape, true)) {
        expect("(");
        readItemsUpTo(")", [&] { header_.shape.push_back(takeCount()); });
      } else if (key == "fortran_order" && !std::exchange(hasOrder, true)) {
        header_.byColumns = accept("True");
        if (!header_.byColumns) expect("False");
      } else {
        failAsDamaged();
      }
    });
    if (header_.itemBytes == 0 || !hasShape || !hasOrder) {
      failIn(path_, "the header must have a 'descr', a 'fortran_order' and a 'shape'");
    }
    return std::move(header_);
  }

 private:
  [[noreturn]] void failAsDamaged() const {
    failIn(path_, "the header is damaged at " + quote(trim(rest_)));
  }

  bool accept(std::string_view word) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  void expect(std::string_view word) {
    if (!accept(word)) failAsDamaged();
  }

  template <class ReadItem>
  void readItemsUpTo(std::string_view end, ReadItem readItem) {
    while (!accept(end)) {
      readItem();
      if (!accept(",")) return expect(end);
    }
  }

  std::string_view takeString() {
    const char* mark = accept("'") ? "'" : "\"";
    if (*mark == '"') expect(mark);
    const std::string_view text = rest_.substr(0, rest_.find(mark));
    rest_.remove_prefix(text.size());
    expect(mark);
    return text;
  }

  std::uint64_t takeCount() {
    std::uint64_t count = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), count);
    if (error != std::errc{}) failAsDamaged();
    rest_.remove_prefix(end - rest_.data());
    accept("L");  // From Python 2.
    return count;
  }

  void readDescription() {
    header_.isStructured = accept("[");
    if (!header_.isStructured) return addField("", takeString());
    readItemsUpTo("]", [&] {
      expect("(");
      // A field with a title is (title, name).
      const bool hasTitle = accept("(");
      const std::string_view title = hasTitle ? takeString() : "";
      if (hasTitle) expect(",");
      const std::string_view name = takeString();
      if (hasTitle) expect(")");
      expect(",");
      readField(meaningOf(title) && !meaningOf(name) ? title : name);
    });
  }

  /// Its type, and any shape. One of several values becomes name:0, name:1 and so on.
  void readField(std::string_view name) {
    if (accept("[")) {
      failIn(path_,
             "field " + quote(name) + " has fields within it; give the array only one level");
    }
    const std::string_view code = takeString();
    if (accept(")")) return addField(name, code);
    expect(",");
    expect("(");
    double count = 1;
    readItemsUpTo(")", [&] { count *= static_cast<double>(takeCount()); });
    expect(")");
    constexpr double kMostFields = 100'000;
    if (count + static_cast<double>(header_.fields.size()) > kMostFields) failAsDamaged();
    for (int i = 0; i < count; ++i) addField(std::string(name) + ':' + std::to_string(i), code);
  }

  /// `code` is such as <f8.
  void addField(std::string_view name, std::string_view code) {
    const bool bigEndian = code.starts_with('>');
    code.remove_prefix(std::min(code.find_first_not_of("<>|="), code.size()));
    if (code.empty()) failAsDamaged();
    std::uint32_t size = 0;
    std::from_chars(code.data() + 1, code.data() + code.size(), size);
    const NpyType type{code[0], std::size_t{size} * (code[0] == 'U' ? 4 : 1), bigEndian};

    const std::string holder = header_.isStructured ? "field " + quote(name) : "the array";
    const auto refuseAs = [&](const std::string& what, const char* remedy) {
      failIn(path_, holder + " must hold floats or integers, but holds " + what + "; " + remedy);
    };
    constexpr const char* kConvert = "astype(float) converts them";
    if (type.kind == 'O') refuseAs("Python objects", kConvert);
    if (type.kind == 'c') refuseAs("complex numbers", "save their .real parts");
    // The header does not tell x86's 80 bits from the 128 of other processors.
    if (type.kind == 'f' && size > 8) refuseAs("long doubles, which differ by processor", kConvert);
    if (type.isNumber() && (!std::has_single_bit(size) || size > 8 || code == "f1"))
      failAsDamaged();
    if (!type.isNumber() && !header_.isStructured) {
      const bool isText = type.kind == 'U' || type.kind == 'S';
      refuseAs(type.kind == 'b' ? "booleans" : isText ? "text" : quote(code), kConvert);
    }
    header_.fields.push_back({std::string(name), type, header_.itemBytes});
    header_.itemBytes += type.bytes;
  }

  const std::filesystem::path& path_;
  std::string_view rest_;
  NpyHeader header_;
};

}  // namespace

double NpyType::valueAt(const char* item) const {
  if (kind == 'f') {
    if (bytes == 8) return loadItem<double>(item, bigEndian);
    if (bytes == 4) return loadItem<float>(item, bigEndian);
    return fromFloat16(loadItem<std::uint16_t>(item, bigEndian));
  }
  if (bytes == 8) return integerAt<std::uint64_t>(item, *this);
  if (bytes == 4) return integerAt<std::uint32_t>(item, *this);
  if (bytes == 2) return integerAt<std::uint16_t>(item, *this);
  return integerAt<std::uint8_t>(item, *this);
}

std::string NpyHeader::describeShape() const {
  std::string text;
  for (const std::uint64_t count : shape)
    text += (text.empty() ? "" : ", ") + std::to_string(count);
  return '(' + text + (shape.size() == 1 ? ",)" : ")");
}

std::string readNpyItems(InputFile& file, const NpyHeader& header) {
  double count = static_cast<double>(header.itemBytes);
  for (const std::uint64_t length : header.shape) count *= static_cast<double>(length);
  const auto failAsCutShort = [&] {
    failIn(file.path(),
           "the file ends before the last row of its shape, " + header.describeShape());
  };
  if (count > static_cast<double>(file.bytesLeft().value_or(UINT64_MAX))) failAsCutShort();
  if (const auto shortfall = memoryShortfall(count)) failIn(file.path(), "the array " + *shortfall);
  std::string items = file.read(static_cast<std::size_t>(count));
  if (static_cast<double>(items.size()) < count) failAsCutShort();
  if (!file.read(1).empty())
    failIn(file.path(), "the file goes on after its array; save one array to a file");
  return items;
}

NpyHeader readNpyHeader(InputFile& file) {
  const std::filesystem::path& path = file.path();
  const auto take = [&](std::size_t count) {
    std::string bytes = file.read(count);
    if (bytes.size() < count) failIn(path, "the file ends within its header");
    return bytes;
  };
  constexpr std::string_view kMagic = "\x93NUMPY";
  if (const std::string start = file.read(kMagic.size()); start != kMagic) {
    failIn(path,
           "this is not a .npy file" + adviceOnFormat(start).value_or("; numpy.save writes one"));
  }
  const char version = take(2)[0];
  if (version < 1 || version > 3) failIn(path, "only .npy versions 1 to 3 can be read");
  const std::size_t length = version == 1 ? loadItem<std::uint16_t>(take(2).data(), false)
                                          : loadItem<std::uint32_t>(take(4).data(), false);
  if (length > kMostNpyHeaderBytes) {
    failIn(path, "the header is past the limit of " + describeSize(kMostNpyHeaderBytes));
  }
  return NpyDict(path, take(length)).read();
}

}  // namespace fieldstep::detail
