#include "cli/src/replay/frame.h"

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

}  // namespace

std::size_t PageFrame::lineBytes(std::size_t movers, std::size_t lasting, std::size_t emitted) {
  const std::size_t raw = fixedBytes(movers, lasting) + kEmittedBytes * emitted;
  return kFrameStart.size() + (raw + 2) / 3 * 4 + kFrameEnd.size() + 1;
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
  if (const std::size_t space = line.find(' '); space != std::string_view::npos) {
    const std::string cells = fromBase64(line.substr(space + 1));
    detail::ByteReader(std::as_bytes(std::span(cells)))
        .array(frame.tornCells, cells.size() / sizeof(std::uint32_t));
  }
  return frame;
}

std::string PageFrame::toLine() const {
  std::string bytes(reinterpret_cast<const char*>(&head), sizeof head);
  bytes.append(bytesOf(poses)).append(bytesOf(points)).append(bytesOf(tags));
  std::string line = std::string(kFrameStart).append(toBase64(bytes));
  if (!tornCells.empty()) line.append(" ").append(packed(tornCells));
  return line.append(kFrameEnd) + '\n';
}

}  // namespace fieldstep::cli
