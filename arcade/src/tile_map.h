#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "arcade/src/seat_block.h"

namespace fieldstep::arcade {

/// The cell of each tile, and the flags of each cell. Copies share the tiles until one edits them.
class TileMap {
 public:
  TileMap(Size tiles, Size tileSize) : size_(tiles), tileSize_(tileSize) {}

  bool holds(std::int32_t column, std::int32_t row) const {
    return column >= 0 && column < size_.width && row >= 0 && row < size_.height;
  }
  int cellAt(std::int32_t column, std::int32_t row) const;
  void setCell(std::int32_t column, std::int32_t row, std::uint8_t cell);

  /// Row by row, or empty if all are cell 0.
  std::span<const std::uint8_t> cells() const;
  void setCells(std::vector<std::uint8_t> cells);
  std::size_t tileCount() const { return std::size_t{1} * size_.width * size_.height; }

  const std::array<Flags, kCellCount>& cellFlags() const { return cellFlags_; }
  void setCellFlags(int cell, Flags flags);

  /// The flags that are on some tile.
  Flags flagsInUse() const { return flagsInUse_; }
  /// Those of `wanted` that are on the tiles which overlap `area`.
  Flags flagsOver(const Rect& area, Flags wanted) const;

 private:
  struct Tiles {
    std::vector<std::uint8_t> cells;
    std::array<std::uint32_t, kCellCount> uses{};
  };

  std::size_t indexOf(std::int32_t column, std::int32_t row) const {
    return std::size_t{1} * row * size_.width + column;
  }
  Tiles& ownTiles();
  void findFlagsInUse();

  Size size_;
  Size tileSize_;
  Flags flagsInUse_ = 0;
  std::shared_ptr<Tiles> tiles_;  // Null while every tile is cell 0.
  std::array<Flags, kCellCount> cellFlags_{};
};

}  // namespace fieldstep::arcade
