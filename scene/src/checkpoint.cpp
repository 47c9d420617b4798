#include "scene/src/checkpoint.h"

#include "fieldstep/snapshot.h"
#include "kernel/src/snapshot_envelope.h"
#include "scene/src/input_file.h"
#include "scene/src/output_file.h"

namespace fieldstep::detail {
namespace {

constexpr Envelope kCheckpointEnvelope{
    {'F', 'S', 'T', 'P', 'C', 'K', 'P', 'T'}, 1, "a fieldstep checkpoint"};

enum class CheckpointSection : std::uint32_t { Run = 1, World = 2 };

std::vector<std::byte> snapshotBytesOf(const World& world) {
  Snapshot snapshot;
  world.saveSnapshot(snapshot);
  return snapshot.toBytes();
}

[[noreturn]] void refuseOtherScene(const std::filesystem::path& path) {
  failIn(path,
         "this checkpoint is from another scene. The scene's values, its data files and any "
         "--set must be as they were when it was saved; only the steps may differ");
}

}  // namespace

void saveCheckpoint(const std::filesystem::path& path, const World& world, const RunMark& mark) {
  ByteWriter out = kCheckpointEnvelope.begin();
  writeSection(out, CheckpointSection::Run, [&] { out(mark.startHash, mark.lastStep); });
  writeSection(out, CheckpointSection::World, [&] {
    const std::vector<std::byte> snapshot = snapshotBytesOf(world);
    out.bytes.reserve(out.bytes.size() + snapshot.size() + sizeof(std::uint64_t));  // The checksum.
    out.array<std::byte>(snapshot);
  });
  const std::vector<std::byte> bytes = Envelope::seal(std::move(out));
  OutputFile file(path);
  file.write({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  file.commit();
}

RunMark restoreCheckpoint(const std::filesystem::path& path, World& world) {
  const auto& magic = kCheckpointEnvelope.magic;
  const std::string bytes =
      readBinaryFile(path, {magic.data(), magic.size()}, kCheckpointEnvelope.name);
  RunMark mark;
  try {
    ByteReader in = kCheckpointEnvelope.open(std::as_bytes(std::span(bytes)));
    readSection(in, CheckpointSection::Run,
                [&](ByteReader& section) { section(mark.startHash, mark.lastStep); });
    requireIntact(mark.lastStep <= kMaxSteps, "step count");
    if (mark.startHash != world.stateHash()) refuseOtherScene(path);
    Snapshot snapshot;
    readSection(in, CheckpointSection::World, [&](ByteReader& section) {
      snapshot = Snapshot::fromBytes(section.take(section.left()));
    });
    requireNoMoreSections(in);
    // The hash leaves these out until there is a ball, and an emitter's come later.
    const ContactSettings contacts = world.settings().contacts;
    world.restoreSnapshot(snapshot);
    if (world.settings().contacts != contacts) refuseOtherScene(path);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::InvalidSnapshot) throw;
    failIn(path, std::string("cannot resume from this checkpoint: ") + error.what());
  }
  return mark;
}

}  // namespace fieldstep::detail
