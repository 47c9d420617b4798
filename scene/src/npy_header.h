#pragma once

// NumPy's format: a magic string, a version, the length of a header, the header as a Python dict,
// and then the items.

#include <string>
#include <vector>

#include "scene/src/input_file.h"

namespace fieldstep::detail {

/// The type of an array's items, or of one field of a structured array.
struct NpyType {
  char kind = 'f';  ///< NumPy's letter.
  std::size_t bytes = 8;
  bool bigEndian = false;

  bool isNumber() const { return kind == 'f' || kind == 'i' || kind == 'u'; }
  /// The double nearest to the number that starts there.
  double valueAt(const char* item) const;
};

struct NpyField {
  std::string name;  ///< Empty for padding, and in a plain array.
  NpyType type;
  std::size_t offset = 0;  ///< In bytes, within an item.
};

struct NpyHeader {
  std::vector<NpyField> fields;  ///< A plain array has one.
  bool isStructured = false;
  std::size_t itemBytes = 0;
  std::vector<std::uint64_t> shape;
  bool byColumns = false;

  /// As Python writes it: "(3,)".
  std::string describeShape() const;
};

/// Leaves the file at its first item. Throws InvalidFile, also for types that hold no table.
NpyHeader readNpyHeader(InputFile& file);
/// The rest of the file, which must be just what the header calls for.
std::string readNpyItems(InputFile& file, const NpyHeader& header);

}  // namespace fieldstep::detail
