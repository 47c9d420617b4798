#include "arcade/src/tile_map.h"

#include <algorithm>
#include <bit>

namespace fieldstep::arcade {
namespace {

/// `pixel` is not negative. Shifts where it can: a division would dominate a small map query.
std::int32_t tileOf(std::int32_t pixel, std::int32_t tileSize) {
  return (tileSize & (tileSize - 1)) == 0
             ? pixel >> std::countr_zero(static_cast<std::uint32_t>(tileSize))
             : pixel / tileSize;
}

}  // namespace

int TileMap::cellAt(std::int32_t column, std::int32_t row) const {
  return tiles_ ? tiles_->cells[indexOf(column, row)] : 0;
}

TileMap::Tiles& TileMap::ownTiles() {
  // Copy on write. use_count() alone does not synchronise with threads that have released their
  // pointers; destroying the temporary pointer does.
  if (!tiles_) {
    setCells(std::vector<std::uint8_t>(tileCount()));
  } else if (std::shared_ptr(tiles_).use_count() > 2) {
    tiles_ = std::make_shared<Tiles>(*tiles_);
  }
  return *tiles_;
}

void TileMap::setCell(std::int32_t column, std::int32_t row, std::uint8_t cell) {
  const int old = cellAt(column, row);
  if (old == cell) return;
  Tiles& tiles = ownTiles();
  tiles.cells[indexOf(column, row)] = cell;
  ++tiles.uses[cell];
  flagsInUse_ |= cellFlags_[cell];
  if (--tiles.uses[old] == 0) findFlagsInUse();
}

std::span<const std::uint8_t> TileMap::cells() const {
  if (!tiles_ || tiles_->uses[0] == tileCount()) return {};
  return tiles_->cells;
}

void TileMap::setCells(std::vector<std::uint8_t> cells) {
  tiles_ = std::make_shared<Tiles>(Tiles{std::move(cells)});
  for (const std::uint8_t cell : tiles_->cells) ++tiles_->uses[cell];
  findFlagsInUse();
}

void TileMap::setCellFlags(int cell, Flags flags) {
  cellFlags_[cell] = flags;
  findFlagsInUse();
}

void TileMap::findFlagsInUse() {
  flagsInUse_ = 0;
  if (!tiles_) {
    if (tileCount() != 0) flagsInUse_ = cellFlags_[0];
    return;
  }
  for (int cell = 0; cell < kCellCount; ++cell) {
    if (tiles_->uses[cell] != 0) flagsInUse_ |= cellFlags_[cell];
  }
}

Flags TileMap::flagsOver(const Rect& area, Flags wanted) const {
  wanted &= flagsInUse_;
  const std::int32_t left = std::max(area.left, 0);
  const std::int32_t top = std::max(area.top, 0);
  const std::int32_t right = std::min(area.right, size_.width * tileSize_.width);
  const std::int32_t bottom = std::min(area.bottom, size_.height * tileSize_.height);
  if (wanted == 0 || left >= right || top >= bottom) return 0;
  if (!tiles_) return wanted;

  const std::int32_t firstColumn = tileOf(left, tileSize_.width);
  const std::int32_t lastColumn = tileOf(right - 1, tileSize_.width);
  const std::int32_t lastRow = tileOf(bottom - 1, tileSize_.height);
  const std::int32_t firstRow = tileOf(top, tileSize_.height);
  // Reads 3 by 3 tiles at a time, some twice, so that most areas take one predictable iteration.
  Flags found = 0;
  for (std::int32_t row = firstRow; row <= lastRow && (found & wanted) != wanted; row += 3) {
    const std::uint8_t* rows[] = {&tiles_->cells[indexOf(0, row)],
                                  &tiles_->cells[indexOf(0, std::min(row + 1, lastRow))],
                                  &tiles_->cells[indexOf(0, std::min(row + 2, lastRow))]};
    for (std::int32_t column = firstColumn; column <= lastColumn; column += 3) {
      const auto flagsIn = [&](const std::uint8_t* cells) {
        return cellFlags_[cells[column]] | cellFlags_[cells[std::min(column + 1, lastColumn)]] |
               cellFlags_[cells[std::min(column + 2, lastColumn)]];
      };
      found |= static_cast<Flags>(flagsIn(rows[0]) | flagsIn(rows[1]) | flagsIn(rows[2]));
    }
  }
  return found & wanted;
}

}  // namespace fieldstep::arcade
