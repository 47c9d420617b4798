#pragma once

// Signs that a table which can be read does not mean what it will be taken to.

#include <filesystem>
#include <string>

#include "scene/src/csv_line.h"

namespace fieldstep::detail {

/// Whether it is a length other than the metre, such as "mm" or "(ft)".
bool isOtherLength(std::string_view text);

/// Warns if the titles and comments above the rows give such a unit for the columns.
void warnOfOtherLengths(const std::filesystem::path& path, std::string_view preamble);

/// Whether its extension is one that scanners and point-cloud tools give: .xyz, .pts and the like.
bool isPointCloudName(const std::filesystem::path& path);

/// Without a header, colours and normals are as wide as velocities.
class TripleWatch {
 public:
  /// Outside a point cloud, it takes more to suggest colours.
  explicit TripleWatch(bool isCloud) : areShares_(isCloud), isBright_(isCloud) {}

  /// Of the last three cells. Returns false once they can be neither.
  bool see(const Cells& row);
  /// "colours" or "normals"
  std::optional<std::string> look() const;

 private:
  bool areBytes_ = true;
  bool areShares_;
  bool areUnit_ = true;
  bool isBright_;
  bool anyNonZero_ = false;
};

/// Without a header, pandas' index shows only as whole numbers that count rows of decimals.
class IndexWatch {
 public:
  void see(const Cells& row);
  /// `meaning` is what the first column is taken as.
  void warnIfSeen(const std::filesystem::path& path, std::string_view meaning) const;

 private:
  std::size_t rows_ = 0;
  bool counts_ = true;
  bool anyDecimals_ = false;
};

}  // namespace fieldstep::detail
