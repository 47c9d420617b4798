#include "scene/src/checkpoint.h"

#include "fieldstep/snapshot.h"
#include "kernel/src/persist/snapshot_envelope.h"
#include "kernel/src/persist/state_hash.h"
#include "kernel/src/state/world_state.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/support/warn.h"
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

std::string magicOf(const std::filesystem::path& path) {
  return InputFile(path).read(kWorldCheckpointMagic.size());
}

bool hasHash(const World& world, std::uint64_t hash) {
  return world.stateHash() == hash || inStandardFloatMode([&] {
           return hashState(*WorldAccess::peek(world), HashScope::OfOlderCheckpoint) == hash;
         });
}

/// As it was read when a checkpoint with that hash was saved.
LoadedScene loadMatching(const SceneFile& file, std::uint64_t startHash,
                         const std::filesystem::path& checkpoint) {
  std::exception_ptr fault;
  try {
    LoadedScene loaded = file.load();
    if (hasHash(loaded.scene.world, startHash)) return loaded;
  } catch (const Error&) {
    fault = std::current_exception();
  }
  try {
    if (!file.dataFiles().empty()) {
      LoadedScene loaded = file.load(defaultArenaMemory(), DataReading::Literal);
      if (hasHash(loaded.scene.world, startHash)) {
        warn(checkpoint.string() +
             " is from a version that read the scene's data files otherwise, and goes on with what "
             "that version read. A new run would differ");
        return loaded;
      }
    }
  } catch (const Error&) {  // No such version could have saved it.
  }
  if (fault) std::rethrow_exception(fault);
  refuseOtherScene(checkpoint);
}

}  // namespace

void requireRoomForCheckpoint(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return;
  const std::string magic = magicOf(path);
  if (magic.empty() || magic == kWorldCheckpointMagic || magic == kSweepCheckpointMagic) return;
  failToWrite(path, "--save replaces only a checkpoint, and this file is not one");
}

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

ResumedScene resumeScene(const SceneFile& file, const std::filesystem::path& checkpoint) {
  std::error_code ignored;
  if (std::filesystem::is_regular_file(checkpoint, ignored) &&
      magicOf(checkpoint) == kSweepCheckpointMagic) {
    failIn(checkpoint, "this checkpoint is of a whole sweep, and not of one world");
  }
  const std::string bytes =
      readBinaryFile(checkpoint, kWorldCheckpointMagic, kCheckpointEnvelope.name);
  try {
    RunMark mark;
    Snapshot snapshot;
    ByteReader in = kCheckpointEnvelope.open(std::as_bytes(std::span(bytes)));
    readSection(in, CheckpointSection::Run,
                [&](ByteReader& section) { section(mark.startHash, mark.lastStep); });
    requireIntact(mark.lastStep <= kMaxSteps, "step count");
    readSection(in, CheckpointSection::World, [&](ByteReader& section) {
      snapshot = Snapshot::fromBytes(section.take(section.left()));
    });
    requireNoMoreSections(in);

    ResumedScene resumed{loadMatching(file, mark.startHash, checkpoint), mark};
    World& world = resumed.loaded.scene.world;
    // The hash leaves these out until there is a ball, and an emitter's come later.
    const ContactSettings contacts = world.settings().contacts;
    world.restoreSnapshot(snapshot);
    if (world.settings().contacts != contacts) refuseOtherScene(checkpoint);
    return resumed;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::InvalidSnapshot) throw;
    failIn(checkpoint, std::string("cannot resume from this checkpoint: ") + error.what());
  }
}

}  // namespace fieldstep::detail
