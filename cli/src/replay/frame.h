#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "fieldstep/rotation.h"

namespace fieldstep::cli {

/// One moment of the page. Its bytes are these members in order, which page/recording.js reads.
struct PageFrame {
  struct Head {
    double step = 0;
    double time = 0;
    double bodies = 0;  ///< A soft body counts as one.
    Vec3 middle{};
    double reach = 0;  ///< m from the middle, within which most bodies lie.
  };
  struct Point {
    float x, y, z;  ///< From the middle.
    float speed;

    static Point at(Vec3 offset, double speed);
  };
  /// Of an emitted point.
  struct Tag {
    std::uint32_t id;  ///< Its low bits, to find it in the next frame.
    float size;        ///< As Shown::size gives it.
    std::uint32_t group;
  };

  /// A solid's rotation, times 32,767.
  using Turn = std::array<std::int16_t, 4>;

  static Turn turnOf(Quat rotation);
  /// Of its line in the page.
  static std::size_t lineBytes(std::size_t movers, std::size_t lasting, std::size_t emitted,
                               std::size_t solids = 0);
  /// What that many torn cells add to the lines of a page, at most.
  static std::size_t tearBytes(std::size_t cells);
  /// Nothing if the line is no such frame.
  static std::optional<PageFrame> fromLine(std::string_view line, std::size_t movers,
                                           std::size_t lasting);
  std::string toLine() const;

  Head head;
  std::vector<Pose> poses{};    ///< Of the movers.
  std::vector<Point> points{};  ///< The lasting ones, and then the emitted ones.
  std::vector<Tag> tags{};
  // Each of these follows a space, unless it and all after it are empty.
  std::vector<std::uint32_t> tornCells{};  ///< The soft bodies' cells that vanish at this frame.
  std::vector<Turn> turns{};               ///< For each point that has a model.
};

}  // namespace fieldstep::cli
