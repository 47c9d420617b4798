// Two arrays in NumPy's format 1.0: the states, and a label for each.

#include "scene/src/record/npy_recorder.h"

#include <bit>
#include <cstring>

#include "scene/src/record/footprint.h"
#include "scene/src/record/older_output.h"
#include "scene/src/write_table.h"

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
  // Only in a scene with rigid bodies.
  Quat rotation{};
  Vec3 spin{};
};

constexpr std::string_view kNpyRotationFields =
    ", ('rotation', '<f8', (4,)), ('angular_velocity', '<f8', (3,))";

std::size_t labelBytes(bool hasRotation) {
  return hasRotation ? sizeof(NpyLabel) : offsetof(NpyLabel, rotation);
}

/// The type of a label's time, and of each attribute, which come last.
constexpr std::string_view kNpyNumberType = "'<f8')";

constexpr std::size_t kNpyPreambleBytes = 10;  // The last two give the length of the rest.
constexpr std::size_t kNpyHeaderBytes = 256;
constexpr std::string_view kNpyShapeKey = "'shape': (";

/// Its length does not depend on the shape, so that the real one can be written over the first.
std::string npyHeader(std::string_view type, const std::string& shape,
                      std::string_view attributes = "") {
  constexpr std::size_t kAlignment = 64;
  const std::size_t bytes =
      kNpyHeaderBytes + (attributes.size() + kAlignment - 1) / kAlignment * kAlignment;
  std::string header("\x93NUMPY\x01\0", 8);
  header += static_cast<char>((bytes - kNpyPreambleBytes) % 256);
  header += static_cast<char>((bytes - kNpyPreambleBytes) / 256);
  header.append("{'descr': ").append(type).append(", 'fortran_order': False, ");
  header.append(kNpyShapeKey).append(shape).append(")}");
  header.resize(bytes - 1, ' ');
  return header + '\n';
}

/// Of an array that a run wrote.
struct OlderArray {
  explicit OlderArray(OlderOutput found) : file(std::move(found)), header(kNpyPreambleBytes, '\0') {
    file.read(header.data(), header.size());
    std::uint16_t rest = 0;
    std::memcpy(&rest, &header[kNpyPreambleBytes - sizeof rest], sizeof rest);
    header.resize(kNpyPreambleBytes + rest);
    file.read(header.data() + kNpyPreambleBytes, rest);
  }

  /// Of the first axis. A kept file's header says 0.
  std::uint64_t length() const {
    const std::size_t key = header.find(kNpyShapeKey);
    if (key == std::string::npos) return 0;
    return leadingCount(header.substr(key + kNpyShapeKey.size())).value_or(0);
  }
  bool hasRotation() const { return header.find(kNpyRotationFields) != std::string::npos; }

  // For the labels.

  std::size_t rowBytes() const {
    std::size_t numbers = 0;
    for (std::size_t at = 0; (at = header.find(kNpyNumberType, at)) != std::string::npos; ++at)
      ++numbers;
    return labelBytes(hasRotation()) + (std::max<std::size_t>(numbers, 1) - 1) * sizeof(double);
  }

  /// Each label begins with its step.
  bool hasSeveralSteps() {
    std::vector<std::uint64_t> label(rowBytes() / sizeof(std::uint64_t));
    if (!file.read(label.data(), rowBytes())) return false;
    const std::uint64_t first = label.front();
    while (file.read(label.data(), label.size() * sizeof(std::uint64_t))) {
      if (label.front() != first) return true;
    }
    return false;
  }

  OlderOutput file;
  std::string header;
};

std::optional<OlderArray> findOlderArray(const std::filesystem::path& path,
                                         const Schedule& schedule) {
  std::optional<OlderOutput> older = OlderOutput::find(path, schedule);
  if (!older) return std::nullopt;
  return OlderArray(std::move(*older));
}

bool showsBody(const NpyState& state, const Rows& rows, BodyHandle body) {
  return state.position == rows.positionOf(body) && state.velocity == rows.world().velocity(body);
}

class NpyRecorder final : public Recorder {
 public:
  NpyRecorder(const std::filesystem::path& statePath, const std::filesystem::path& labelPath,
              const Schedule& schedule, Rows& rows)
      : Recorder(schedule),
        states_(statePath),
        labels_(labelPath),
        showsRotation_(rows.hasRigidBodies()),
        attributes_(rows.attributes().names().size()) {
    for (const std::string& name : rows.attributes().names())
      attributeFields_.append(", ('").append(name).append("', ").append(kNpyNumberType);
    if (schedule.every != 0 && rows.loaded().hasFixedBodies()) {
      rowsPerFrame_ = rows.current().size();
    }
    std::optional<OlderArray> states = findOlderArray(statePath, schedule);
    std::optional<OlderArray> labels = findOlderArray(labelPath, schedule);
    const bool continues = states && schedule.every != 0;
    // A trajectory that was begun without rotations goes on so.
    if (continues && labels) showsRotation_ &= labels->hasRotation();
    writeHeaders();
    if (!states) warnOfLateStart(statePath, schedule);
    if (!continues) {
      if (states && labels && labels->hasSeveralSteps()) warnOfLostTrajectory(statePath);
      return;
    }

    if (states->header != stateHeader(states->length())) {
      refuseToContinue(statePath, "it is not a trajectory of this scene");
    }
    const bool wasKept = states->file.wasKept() || (labels && labels->file.wasKept());
    if (!labels || labels->header != labelHeader((wasKept ? labels : states)->length())) {
      refuseToContinue(statePath, labelPath.string() + " is missing, or does not go with it");
    }
    const std::uint64_t rowsThere = std::min(states->file.bytesLeft() / sizeof(NpyState),
                                             labels->file.bytesLeft() / labels->rowBytes());
    const std::uint64_t count = wasKept ? rowsThere : states->length() * rowsPerFrame_.value_or(1);
    if (count > rowsThere) refuseToContinue(statePath, "it is cut short");
    keepOlderRows(statePath, states->file, labels->file, count, rows);
  }

  void record(Rows& rows) override {
    const World& world = rows.world();
    NpyLabel label{world.stepCount(), world.time()};
    for (const Row& row : rows.current()) {
      label.id = row.id;
      label.group = row.group;
      label.instance = row.instance;
      if (showsRotation_) {
        const ShownBody shown = shownBody(world, row.body);
        label.rotation = shown.rotation;
        label.spin = shown.spin;
      }
      for (std::size_t index = 0; index < attributes_.size(); ++index)
        attributes_[index] = rows.attributes().valueOf(row.body, index);
      writeRow({rows.positionOf(row.body), world.velocity(row.body)}, label);
    }
    length_ += rowsPerFrame_ ? 1 : rows.current().size();
  }

  void keep(const RunPoint& point) override {
    states_.keep(point);
    labels_.keep(point);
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

  void finishAs(const std::filesystem::path& path) override {
    const Footprint footprint = npyFootprint(path, true);
    states_.commitAs(footprint.files[0]);
    labels_.commitAs(footprint.files[1]);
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
        "[('step', '<i8'), ('time', '<f8'), ('id', '<i8'), ('group', '<i8'), ('instance', '<i8')" +
            std::string(showsRotation_ ? kNpyRotationFields : "") + attributeFields_ + ']',
        leadingShape(length), attributeFields_);
  }

  void writeHeaders() {
    states_.write(stateHeader(length_));
    labels_.write(labelHeader(length_));
  }

  void writeRow(const NpyState& state, const NpyLabel& label) {
    states_.writeBinary(state);
    labels_.write({reinterpret_cast<const char*>(&label), labelBytes(showsRotation_)});
    for (const double value : attributes_) labels_.writeBinary(value);
  }

  void keepOlderRows(const std::filesystem::path& statePath, OlderOutput& states,
                     OlderOutput& labels, std::uint64_t count, Rows& rows) {
    joinOlderOutput();
    if (count == 0) return;
    NpyState state;
    NpyLabel label{};
    std::uint64_t kept = 0;
    std::span<const Row> unmatched = rows.current();
    for (std::uint64_t row = 0; row < count; ++row) {
      states.read(&state, sizeof state);
      labels.read(&label, labelBytes(showsRotation_));
      for (double& value : attributes_) labels.read(&value, sizeof value);
      if (label.step == schedule().first) {
        if (unmatched.empty() || !showsBody(state, rows, unmatched.front().body)) {
          refuseAnotherRun(statePath, schedule());
        }
        unmatched = unmatched.subspan(1);
      }
      if (label.step >= schedule().first) continue;
      writeRow(state, label);
      ++kept;
    }
    length_ = kept / std::max<std::uint64_t>(rowsPerFrame_.value_or(1), 1);
    states.checkJoin(label.step, schedule());
  }

  OutputFile states_;
  OutputFile labels_;
  bool showsRotation_;
  std::vector<double> attributes_;  // Of the row that is being written.
  std::string attributeFields_;
  std::optional<std::uint64_t> rowsPerFrame_;  // If frames have an axis of their own.
  std::uint64_t length_ = 0;                   // Of the first axis.
};

}  // namespace

bool npyHoldsSeveralSteps(const std::filesystem::path& statePath, std::uint64_t rows) {
  std::optional<OlderOutput> found = OlderOutput::open(npyFootprint(statePath, true).files[1]);
  if (!found) return false;
  OlderArray labels(std::move(*found));
  return labels.file.bytesLeft() == rows * labels.rowBytes() && labels.hasSeveralSteps();
}

std::unique_ptr<Recorder> makeNpyRecorder(const std::filesystem::path& path,
                                          const Schedule& schedule, Rows& rows) {
  const Footprint footprint = npyFootprint(path, schedule.every != 0);
  return std::make_unique<NpyRecorder>(footprint.files[0], footprint.files[1], schedule, rows);
}

}  // namespace fieldstep::detail
