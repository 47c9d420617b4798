// One .vtp file, or a series of them with the .pvd that gives ParaView their times.

#include <bit>

#include "layouts/src/support/text.h"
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
  PvdRecorder(const std::filesystem::path& path, const Schedule& schedule)
      : SeriesRecorder(path, vtkFootprint, FrameSeries::Numbering::ByStep, schedule, writeVtp),
        index_(path) {}

  void seal() override {
    SeriesRecorder::seal();
    writeIndex(index_, series().names());
    index_.seal();
  }

  void finish() override {
    SeriesRecorder::finish();
    index_.commit();
  }

  void finishAs(const std::filesystem::path& path) override {
    SeriesRecorder::finishAs(path);
    const Footprint footprint = vtkFootprint(path, true);
    OutputFile index(footprint.files[0]);
    writeIndex(index, footprint.frames.value());
    index.commit();
  }

 private:
  void writeIndex(FileWriter& index, const FrameNames& names) const {
    index.write(
        "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"0.1\">\n<Collection>\n");
    for (const FrameSeries::Frame& frame : series().frames()) {
      const std::string file = names.folder.filename().string() + '/' + names.nameOf(frame.number);
      index.write("<DataSet timestep=\"" + toText(frame.time) + "\" part=\"0\" file=\"" +
                  escapedForXml(file) + "\"/>\n");
    }
    index.write("</Collection>\n</VTKFile>\n");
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
  return std::make_unique<PvdRecorder>(footprint.files[0], schedule);
}

}  // namespace fieldstep::detail
