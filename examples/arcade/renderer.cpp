#include "renderer.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <stdexcept>
#include <string>

namespace renderer {

using namespace fieldstep::arcade;

namespace {

constexpr Color kClear = 0xFF000000;
constexpr Color kInk = 0x2B2438;
constexpr Color kWhite = 0xFFFBF0;
constexpr std::array<Color, 6> kSkyBands{0x7FB8E6, 0x8FC2E9, 0xA2CDEB,
                                         0xB8D9EC, 0xD0E3E8, 0xE9EADC};
constexpr int kCellSize = 8;  // pixels

Color colorOf(char letter) {
  switch (letter) {
    case '.': return kClear;
    case 'k': return kInk;
    case 'w': return kWhite;
    case 'r': return 0xD1453B;  // red
    case 'o': return 0xEE8A32;  // orange
    case 'y': return 0xFAD04C;  // yellow
    case 'g': return 0x7DBE4E;  // green
    case 'G': return 0x4A8C46;  // dark green
    case 'b': return 0x96623F;  // brown
    case 'B': return 0x6B4433;  // dark brown
    case 'u': return 0x3F82CF;  // blue
    case 'p': return 0x8B52B0;  // purple
    case 's': return 0xA9ADBC;  // stone
    case 'S': return 0x6E7286;  // dark stone
    case 'f': return 0xF7C9A0;  // face
    default: throw std::invalid_argument(std::string("the palette has no '") + letter + "'");
  }
}

/// Calls `visit(column, row, letter)` for all but spaces and empty lines.
template <class Visit>
void forEachLetter(std::string_view text, Visit visit) {
  int column = 0;
  int row = 0;
  for (const char letter : text) {
    if (letter == '\n') {
      if (column != 0) ++row;
      column = 0;
    } else if (letter != ' ') {
      visit(column++, row, letter);
    }
  }
}

Image contactSheet(std::span<const Image> frames) {
  constexpr int kColumns = 3;
  constexpr int kZoom = 2;
  constexpr int kGap = 4;  // pixels
  if (frames.empty()) return {kGap, kGap, kInk};
  const int count = static_cast<int>(frames.size());
  const int width = kZoom * frames[0].width();
  const int height = kZoom * frames[0].height();
  Image sheet(kGap + std::min(count, kColumns) * (width + kGap),
              kGap + (count + kColumns - 1) / kColumns * (height + kGap), kInk);
  for (int i = 0; i < count; ++i) {
    const int left = kGap + i % kColumns * (width + kGap);
    const int top = kGap + i / kColumns * (height + kGap);
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) {
        sheet.plot(left + x, top + y, frames[i].at(x / kZoom, y / kZoom));
      }
    }
  }
  return sheet;
}

/// Uncompressed, at 24 bits a pixel. Rows go from the bottom up, each padded to four bytes.
std::string encodeBmp(const Image& image) {
  constexpr int kFileHeaderBytes = 14;
  constexpr int kInfoHeaderBytes = 40;
  constexpr int kHeaderBytes = kFileHeaderBytes + kInfoHeaderBytes;
  const int padding = image.width() % 4;
  const int pixelBytes = (3 * image.width() + padding) * image.height();

  std::string bytes = "BM";
  const auto put = [&](std::uint32_t value, int size) {
    for (int i = 0; i < size; ++i) bytes.push_back(static_cast<char>(value >> (8 * i)));
  };
  for (const int value : {kHeaderBytes + pixelBytes, 0, kHeaderBytes}) put(value, 4);
  for (const int value : {kInfoHeaderBytes, image.width(), image.height()}) put(value, 4);
  put(1, 2);                   // planes
  put(24, 2);                  // bits a pixel
  bytes.resize(kHeaderBytes);  // Zero is the default of all the rest.
  for (int y = image.height() - 1; y >= 0; --y) {
    for (int x = 0; x < image.width(); ++x) put(image.at(x, y), 3);
    put(0, padding);
  }
  return bytes;
}

bool writeFile(const char* path, std::string_view bytes) {
  std::FILE* file = std::fopen(path, "wb");
  if (file == nullptr) return false;
  const bool whole = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
  return std::fclose(file) == 0 && whole;
}

}  // namespace

Image::Image(int width, int height, Color color)
    : width_(width), height_(height), pixels_(std::size_t{1} * width * height, color) {}

Color Image::at(int x, int y) const { return holds(x, y) ? pixels_[y * width_ + x] : kClear; }

void Image::plot(int x, int y, Color color) {
  if (holds(x, y) && color != kClear) pixels_[y * width_ + x] = color;
}

Image sheetFromArt(std::string_view art) {
  Image sheet(kSheetColumns * kCellSize, kCellCount / kSheetColumns * kCellSize, kClear);
  forEachLetter(art, [&](int x, int y, char letter) { sheet.plot(x, y, colorOf(letter)); });
  return sheet;
}

void layTiles(World& world, std::string_view rows, std::string_view cells) {
  forEachLetter(rows, [&](int column, int row, char letter) {
    world.setTile(column, row, static_cast<int>(cells.find(letter)));  // It refuses "not found".
  });
}

Frame::Frame(const World& world, const Image& sheet, int cameraX)
    : world_(world),
      sheet_(sheet),
      cameraX_(cameraX),
      image_(world.screen().width, world.screen().height, kClear) {
  for (int y = 0; y < image_.height(); ++y) {
    const Color band = kSkyBands[y * kSkyBands.size() / image_.height()];
    for (int x = 0; x < image_.width(); ++x) image_.plot(x, y, band);
  }
}

void Frame::drawMap(Flags layers) {
  const Size map = world_.settings().map;
  for (int row = 0; row < map.height; ++row) {
    for (int column = 0; column < map.width; ++column) {
      const int cell = world_.tile(column, row).value();
      if (layers != 0 && (world_.cellFlags(cell) & layers) == 0) continue;
      draw({cell, column * kCellSize, row * kCellSize, kCellSize, kCellSize});
    }
  }
}

void Frame::drawItems(std::span<const DrawItem> items) {
  for (const DrawItem& item : items) draw(item);
}

void Frame::drawTrail(std::span<const Pixel> trail) {
  for (const Pixel dot : trail) image_.plot(dot.x - cameraX_, dot.y, kWhite);
}

void Frame::draw(const DrawItem& item) {
  const int left = item.cell % kSheetColumns * kCellSize;
  const int top = item.cell / kSheetColumns * kCellSize;
  for (int y = 0; y < item.height; ++y) {
    for (int x = 0; x < item.width; ++x) {
      const Color color = sheet_.at(left + (item.flipX ? item.width - 1 - x : x),
                                    top + (item.flipY ? item.height - 1 - y : y));
      image_.plot(item.x + x - cameraX_, item.y + y, color);
    }
  }
}

bool writeContactSheet(std::span<const Image> frames, const char* path) {
  const std::string complaint = std::string("cannot write ") + path;
  if (!writeFile(path, encodeBmp(contactSheet(frames)))) {
    std::perror(complaint.c_str());
    return false;
  }
  std::printf("wrote %zu frames to %s\n", frames.size(), path);
  return true;
}

}  // namespace renderer
