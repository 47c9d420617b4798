#include "cli/src/sweep_checkpoint.h"

#include "kernel/src/persist/snapshot_envelope.h"
#include "kernel/src/state/hash_bytes.h"
#include "scene/src/checkpoint.h"

namespace fieldstep::cli {
namespace {

constexpr detail::Envelope kSweepEnvelope{
    {'F', 'S', 'T', 'P', 'S', 'W', 'E', 'P'}, 1, "a fieldstep checkpoint"};
constexpr std::size_t kSweepHeadBytes = 8 + 4 + sizeof(SweepMark) + 8;

std::span<const std::byte> bytesIn(std::string_view text) { return std::as_bytes(std::span(text)); }

std::string_view textOf(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// One that is missing only makes some worlds invalid.
std::uint64_t hashOfFile(const std::filesystem::path& path, std::uint64_t hash) {
  constexpr std::size_t kBlock = 1 << 20;
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return hash;
  detail::InputFile file(path);
  for (std::string block; !(block = file.read(kBlock)).empty();) {
    hash = detail::hashBytes(bytesIn(block), hash);
  }
  return hash;
}

}  // namespace

SweepMark SweepMark::of(const SweepTask& task) {
  std::uint64_t hash = task.sweep.valueHash(task.file);
  for (const std::filesystem::path& path : task.dataFiles) hash = hashOfFile(path, hash);
  return {hash, task.shard(), task.options.steps.value_or(kScenesSteps)};
}

SweepCheckpointReader::SweepCheckpointReader(const std::filesystem::path& path, SweepMark& wanted,
                                             std::size_t keyCount)
    : file_(path), keyCount_(keyCount) {
  const std::string head = file_.read(kSweepHeadBytes);
  if (head.starts_with(detail::kWorldCheckpointMagic)) {
    detail::failIn(path,
                   "this checkpoint is of one world, and not of a sweep. Name it with --world");
  }
  SweepMark saved;
  try {
    kSweepEnvelope.open(bytesIn(head))(saved);
  } catch (const Error& error) {
    detail::failIn(path, std::string("cannot resume from this checkpoint: ") + error.what());
  }
  if (saved.sceneHash != wanted.sceneHash) {
    detail::failIn(path,
                   "this checkpoint is from another sweep. The scene's values, its data files "
                   "and any --set must be as they were when it was saved");
  }
  if (saved.shard.index != wanted.shard.index || saved.shard.count != wanted.shard.count) {
    detail::failIn(path, "this checkpoint is of --shard " + std::to_string(saved.shard.index) +
                             '/' + std::to_string(saved.shard.count));
  }
  if (wanted.steps != SweepMark::kScenesSteps && wanted.steps != saved.steps) {
    detail::failIn(path, "this checkpoint's worlds took other --steps. Leave that out to go on");
  }
  wanted.steps = saved.steps;
}

std::vector<SweepRow> SweepCheckpointReader::readBlock() {
  constexpr std::size_t kWord = sizeof(std::uint64_t);
  const std::string head = hasEnded_ ? "" : file_.read(2 * kWord);
  hasEnded_ = true;
  if (head.size() < 2 * kWord) return {};
  std::uint64_t length = 0;
  std::uint64_t checksum = 0;
  detail::ByteReader(bytesIn(head))(length, checksum);
  const std::string block = file_.read(length);
  if (detail::hashBytes(bytesIn(block)) != checksum) return {};
  hasEnded_ = false;
  std::vector<SweepRow> rows = readRows(detail::ByteReader(bytesIn(block)));
  for (SweepRow& row : rows) addMissingMeasures(row, keyCount_);
  return rows;
}

std::vector<SweepRow> SweepCheckpointReader::readBefore(std::uint64_t end) {
  std::vector<SweepRow> rows;
  for (;; ahead_.pop_front()) {
    if (ahead_.empty()) {
      for (SweepRow& row : readBlock()) ahead_.push_back(std::move(row));
    }
    if (ahead_.empty() || ahead_.front().world >= end) return rows;
    rows.push_back(std::move(ahead_.front()));
  }
}

SweepCheckpointWriter::SweepCheckpointWriter(std::filesystem::path path, const SweepMark& mark)
    : path_(std::move(path)), beginning_(path_) {
  detail::ByteWriter head = kSweepEnvelope.begin();
  head(mark);
  beginning_->write(textOf(detail::Envelope::seal(std::move(head))));
}

void SweepCheckpointWriter::add(std::span<const SweepRow> rows) {
  if (rows.empty()) return;
  detail::ByteWriter block;
  writeRows(block, rows);
  detail::FileWriter& file = rest_ ? *rest_ : *beginning_;
  file.writeBinary(std::uint64_t{block.bytes.size()});
  file.writeBinary(detail::hashBytes(block.bytes));
  file.write(textOf(block.bytes));
}

void SweepCheckpointWriter::save() {
  if (rest_) return rest_->sync();
  beginning_->commit();
  rest_.emplace(path_, path_);
}

}  // namespace fieldstep::cli
