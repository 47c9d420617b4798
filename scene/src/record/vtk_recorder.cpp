// One .vtp file, or a series of them with the .pvd that gives ParaView their times.

#include <bit>

#include "layouts/src/text.h"
#include "scene/src/record/frame_recorders.h"
#include "scene/src/record/write_vtp.h"

namespace fieldstep::detail {
namespace {

std::string escapedForXml(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '&' || c == '<' || c == '>' || c == '"') {
      escaped.append("&#").append(std::to_string(int{c})).append(";");
    } else {
      escaped += c;
    }
  }
  return escaped;
}

/// UTF-8, without control characters.
bool fitsInXml(std::string_view text) {
  int owed = 0;
  for (const unsigned char byte : text) {
    const int ones = std::countl_one(byte);
    if (byte < ' ' || ones > 4 || (ones == 1) != (owed > 0)) return false;
    owed = ones > 1 ? ones - 1 : owed - ones;
  }
  return owed == 0;
}

class PvdRecorder final : public SeriesRecorder {
 public:
  PvdRecorder(const std::filesystem::path& path, const FrameNames& names, const Schedule& schedule)
      : SeriesRecorder(names, FrameSeries::Numbering::ByStep, schedule, writeVtp), index_(path) {
    index_.write(
        "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"0.1\">\n<Collection>\n");
    for (const FrameSeries::Frame& frame : series().kept()) list(frame.number, frame.time);
  }

  void record(Rows& rows) override {
    if (addFrame(rows)) list(rows.world().stepCount(), rows.world().time());
  }

  void seal() override {
    index_.write("</Collection>\n</VTKFile>\n");
    index_.seal();
    SeriesRecorder::seal();
  }

  void finish() override {
    SeriesRecorder::finish();
    index_.commit();
  }

 private:
  void list(std::uint64_t number, double time) {
    const FrameNames& names = series().names();
    const std::string file = names.folder.filename().string() + '/' + names.nameOf(number);
    index_.write("<DataSet timestep=\"" + toText(time) + "\" part=\"0\" file=\"" +
                 escapedForXml(file) + "\"/>\n");
  }

  OutputFile index_;
};

}  // namespace

std::unique_ptr<Recorder> makeVtkRecorder(const std::filesystem::path& path,
                                          const Schedule& schedule, Rows& /*rows*/) {
  const Footprint footprint = vtkFootprint(path, schedule.every != 0);
  if (!footprint.frames) return std::make_unique<FrameRecorder>(path, schedule, writeVtp);
  if (!fitsInXml(footprint.frames->stem)) {
    failToWrite(path, "a .pvd can only list names in UTF-8, without control characters");
  }
  return std::make_unique<PvdRecorder>(footprint.files[0], *footprint.frames, schedule);
}

}  // namespace fieldstep::detail
