#pragma once

// A stand-in for a game's graphics: it copies cells of a sprite sheet into frames, and writes the
// frames side by side as one image.

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <fieldstep/arcade/world.h>

namespace renderer {

using Color = std::uint32_t;  ///< 0xRRGGBB

class Image {
 public:
  Image(int width, int height, Color color);

  int width() const { return width_; }
  int height() const { return height_; }

  /// Off the image it is clear.
  Color at(int x, int y) const;
  /// Does nothing off the image, or with the clear colour.
  void plot(int x, int y, Color color);

 private:
  bool holds(int x, int y) const { return x >= 0 && x < width_ && y >= 0 && y < height_; }

  int width_;
  int height_;
  std::vector<Color> pixels_;
};

/// A sheet of 8 by 8 cells, typed with a letter of the palette for each pixel and a dot for a clear
/// one. Spaces and empty lines only set the cells apart.
Image sheetFromArt(std::string_view art);

/// Lays out the map from a line of text for each row. A tile's cell is its letter's index in
/// `cells`.
void layTiles(fieldstep::arcade::World& world, std::string_view rows, std::string_view cells);

/// One screenful of a world, which must outlive it, as does the sheet. It starts as an empty sky.
class Frame {
 public:
  Frame(const fieldstep::arcade::World& world, const Image& sheet, int cameraX = 0);

  /// Unless `layers` is empty, only the tiles whose flags share with it.
  void drawMap(fieldstep::arcade::Flags layers = 0);
  void drawItems(std::span<const fieldstep::arcade::DrawItem> items);
  void drawTrail(std::span<const fieldstep::arcade::Pixel> trail);

  const Image& image() const { return image_; }

 private:
  void draw(const fieldstep::arcade::DrawItem& item);

  const fieldstep::arcade::World& world_;
  const Image& sheet_;
  int cameraX_;
  Image image_;
};

/// Writes frames of one size as a BMP file, three to a row and enlarged. Prints where it went or
/// why it could not, and returns whether it did.
[[nodiscard]] bool writeContactSheet(std::span<const Image> frames, const char* path);

}  // namespace renderer
