#include "cli/src/replay/frame.h"

#include <cmath>

#include "cli/src/replay/packing.h"
#include "layouts/src/bytes.h"

namespace fieldstep::cli {
namespace {

constexpr std::string_view kFrameStart = R"(<script type="text/plain" class="frame">)";
constexpr std::string_view kFrameEnd = "</script>";
constexpr std::size_t kEmittedBytes = sizeof(PageFrame::Point) + sizeof(PageFrame::Tag);

std::size_t fixedBytes(std::size_t movers, std::size_t lasting) {
  return sizeof(PageFrame::Head) + sizeof(Pose) * movers + sizeof(PageFrame::Point) * lasting;
}

std::size_t base64Bytes(std::size_t raw) { return (raw + 2) / 3 * 4; }

/// Reads what follows the next space, and leaves `line` there.
template <class Item>
void readNextList(std::string_view& line, std::vector<Item>& items) {
  const std::size_t space = line.find(' ');
  if (space == std::string_view::npos) return;
  line.remove_prefix(space + 1);
  const std::string bytes = fromBase64(line);
  detail::ByteReader(std::as_bytes(std::span(bytes))).array(items, bytes.size() / sizeof(Item));
}

}  // namespace

PageFrame::Point PageFrame::Point::at(Vec3 offset, double speed) {
  return {toFloat(offset.x), toFloat(offset.y), toFloat(offset.z), toFloat(speed)};
}

PageFrame::Turn PageFrame::turnOf(Quat rotation) {
  const auto scaled = [](double part) {
    return static_cast<std::int16_t>(std::lround(part * 32767));
  };
  return {scaled(rotation.x), scaled(rotation.y), scaled(rotation.z), scaled(rotation.w)};
}

std::size_t PageFrame::lineBytes(std::size_t movers, std::size_t lasting, std::size_t emitted,
                                 std::size_t solids) {
  const std::size_t raw = fixedBytes(movers, lasting) + kEmittedBytes * emitted;
  const std::size_t turns = solids == 0 ? 0 : 2 + base64Bytes(sizeof(Turn) * solids);
  return kFrameStart.size() + base64Bytes(raw) + turns + kFrameEnd.size() + 1;
}

std::size_t PageFrame::tearBytes(std::size_t cells) {
  return cells * 9;  // A cell that is alone in its frame takes a space and eight digits.
}

std::optional<PageFrame> PageFrame::fromLine(std::string_view line, std::size_t movers,
                                             std::size_t lasting) {
  if (!line.starts_with(kFrameStart) || !line.ends_with(kFrameEnd)) return std::nullopt;
  line.remove_prefix(kFrameStart.size());
  line.remove_suffix(kFrameEnd.size());
  const std::string bytes = fromBase64(line);
  if (bytes.size() < fixedBytes(movers, lasting)) return std::nullopt;
  const std::size_t emitted = (bytes.size() - fixedBytes(movers, lasting)) / kEmittedBytes;
  detail::ByteReader in(std::as_bytes(std::span(bytes)));
  PageFrame frame{in.read<Head>()};
  in.array(frame.poses, movers);
  in.array(frame.points, lasting + emitted);
  in.array(frame.tags, emitted);
  readNextList(line, frame.tornCells);
  readNextList(line, frame.turns);
  return frame;
}

std::string PageFrame::toLine() const {
  std::string bytes(reinterpret_cast<const char*>(&head), sizeof head);
  bytes.append(bytesOf(poses)).append(bytesOf(points)).append(bytesOf(tags));
  std::string line = std::string(kFrameStart).append(toBase64(bytes));
  if (!tornCells.empty() || !turns.empty()) line.append(" ").append(packed(tornCells));
  if (!turns.empty()) line.append(" ").append(packed(turns));
  return line.append(kFrameEnd) + '\n';
}

}  // namespace fieldstep::cli
