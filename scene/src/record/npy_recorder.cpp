// Two arrays in NumPy's format 1.0: the states, and a label for each.

#include "scene/src/record/npy_recorder.h"

#include <bit>

#include "scene/src/output_file.h"
#include "scene/src/record/footprint.h"
#include "scene/src/record/older_output.h"

namespace fieldstep::detail {
namespace {

static_assert(std::endian::native == std::endian::little);

struct NpyState {
  Vec3 position;
  Vec3 velocity;
};
static_assert(sizeof(NpyState) == 6 * sizeof(double));

/// NumPy is told that these are signed, since its unsigned numbers wrap in a difference.
struct NpyLabel {
  std::uint64_t step;
  double time;
  std::uint64_t id;
  std::uint64_t group;
  std::uint64_t instance;
};

/// Holds any shape, so that the real one can be written over the first.
constexpr std::size_t kNpyHeaderBytes = 256;
constexpr std::string_view kNpyShapeKey = "'shape': (";

std::string npyHeader(std::string_view type, const std::string& shape) {
  std::string header("\x93NUMPY\x01\0\0\0", 10);
  header[8] = static_cast<char>(kNpyHeaderBytes - header.size());
  header.append("{'descr': ").append(type).append(", 'fortran_order': False, ");
  header.append(kNpyShapeKey).append(shape).append(")}");
  header.resize(kNpyHeaderBytes - 1, ' ');
  return header + '\n';
}

std::string readNpyHeader(std::istream& file) {
  std::string header(kNpyHeaderBytes, '\0');
  file.read(header.data(), kNpyHeaderBytes);
  return header;
}

template <class Value>
bool readBinary(std::istream& file, Value& value) {
  return static_cast<bool>(file.read(reinterpret_cast<char*>(&value), sizeof value));
}

bool labelsSeveralSteps(const std::filesystem::path& path) {
  std::ifstream labels(path, std::ios::binary);
  NpyLabel first{};
  NpyLabel last{};
  return readBinary(labels.seekg(kNpyHeaderBytes), first) &&
         readBinary(labels.seekg(-std::streamoff{sizeof last}, std::ios::end), last) &&
         first.step != last.step;
}

bool showsBody(const NpyState& state, const World& world, BodyHandle body) {
  return state.position == world.position(body) && state.velocity == world.velocity(body);
}

class NpyRecorder final : public Recorder {
 public:
  NpyRecorder(const std::filesystem::path& statePath, const std::filesystem::path& labelPath,
              const Schedule& schedule, Rows& rows)
      : Recorder(schedule), states_(statePath), labels_(labelPath) {
    if (schedule.every != 0 && rows.loaded().scene.emitters.empty()) {
      rowsPerFrame_ = rows.current().size();
    }
    writeHeaders();
    if (!continuesFile(statePath, schedule)) {
      warnOfLateStart(statePath, schedule);
    } else if (schedule.every != 0) {
      keepOlderRows(statePath, labelPath, rows);
    } else if (labelsSeveralSteps(labelPath)) {
      warnOfLostTrajectory(statePath);
    }
  }

  void record(Rows& rows) override {
    const World& world = rows.world();
    const std::uint64_t step = world.stepCount();
    const double time = world.time();
    for (const Row& row : rows.current()) {
      states_.writeBinary(NpyState{world.position(row.body), world.velocity(row.body)});
      labels_.writeBinary(NpyLabel{step, time, row.id, row.group, row.instance});
    }
    length_ += rowsPerFrame_ ? 1 : rows.current().size();
  }

  void seal() override {
    states_.rewind();
    labels_.rewind();
    writeHeaders();
    states_.seal();
    labels_.seal();
  }

  void finish() override {
    states_.commit();
    labels_.commit();
  }

 private:
  std::string leadingShape(std::uint64_t length) const {
    return std::to_string(length) + ", " +
           (rowsPerFrame_ ? std::to_string(*rowsPerFrame_) + ", " : "");
  }

  std::string stateHeader(std::uint64_t length) const {
    return npyHeader("'<f8'", leadingShape(length) + '6');
  }

  std::string labelHeader(std::uint64_t length) const {
    return npyHeader(
        "[('step', '<i8'), ('time', '<f8'), ('id', '<i8'), ('group', '<i8'), ('instance', '<i8')]",
        leadingShape(length));
  }

  void writeHeaders() {
    states_.write(stateHeader(length_));
    labels_.write(labelHeader(length_));
  }

  void keepOlderRows(const std::filesystem::path& statePath, const std::filesystem::path& labelPath,
                     Rows& rows) {
    std::ifstream states = openOlder(statePath);
    const std::string header = readNpyHeader(states);
    const std::size_t key = header.find(kNpyShapeKey);
    const std::uint64_t length =
        key == std::string::npos
            ? 0
            : leadingCount(header.substr(key + kNpyShapeKey.size())).value_or(0);
    if (header != stateHeader(length)) {
      refuseToContinue(statePath, "it is not a trajectory of this scene");
    }
    std::ifstream labels(labelPath, std::ios::binary);
    if (readNpyHeader(labels) != labelHeader(length)) {
      refuseToContinue(statePath, labelPath.string() + " is missing, or does not go with it");
    }

    const std::uint64_t rowsPerItem = rowsPerFrame_.value_or(1);
    if (length == 0 || rowsPerItem == 0) return;
    NpyState state;
    NpyLabel label{};
    std::uint64_t kept = 0;
    std::span<const Row> unmatched = rows.current();
    for (std::uint64_t row = 0; row < length * rowsPerItem; ++row) {
      if (!readBinary(states, state)) refuseToContinue(statePath, "it is cut short");
      if (!readBinary(labels, label)) refuseToContinue(labelPath, "it is cut short");
      if (label.step == schedule().first) {
        if (unmatched.empty() || !showsBody(state, rows.world(), unmatched.front().body)) {
          refuseAnotherRun(statePath, schedule());
        }
        unmatched = unmatched.subspan(1);
      }
      if (label.step >= schedule().first) continue;
      states_.writeBinary(state);
      labels_.writeBinary(label);
      ++kept;
    }
    length_ = kept / rowsPerItem;
    warnOfBadJoin(statePath, label.step, schedule());
  }

  OutputFile states_;
  OutputFile labels_;
  std::optional<std::uint64_t> rowsPerFrame_;  // If frames have an axis of their own.
  std::uint64_t length_ = 0;                   // Of the first axis.
};

}  // namespace

bool npyHoldsSeveralSteps(const std::filesystem::path& statePath, std::uint64_t rows) {
  const std::filesystem::path labels = npyFootprint(statePath, true).files[1];
  std::error_code ignored;
  return std::filesystem::file_size(labels, ignored) == kNpyHeaderBytes + rows * sizeof(NpyLabel) &&
         labelsSeveralSteps(labels);
}

std::unique_ptr<Recorder> makeNpyRecorder(const std::filesystem::path& path,
                                          const Schedule& schedule, Rows& rows) {
  const Footprint footprint = npyFootprint(path, schedule.every != 0);
  return std::make_unique<NpyRecorder>(footprint.files[0], footprint.files[1], schedule, rows);
}

}  // namespace fieldstep::detail
