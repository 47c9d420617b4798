#include "tests/fuzz/readers.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <map>

#include "fieldstep/arcade.h"
#include "fieldstep/body_table.h"
#include "fieldstep/grid_file.h"
#include "fieldstep/shape_files.h"
#include "scene/src/scene_file.h"
#include "scene/src/sweep.h"
#include "tests/portability/object_scene.h"
#include "tests/support/allocations.h"
#include "tests/support/resealed.h"
#include "tests/support/source_path.h"

namespace fieldstep::test {
namespace {

namespace fs = std::filesystem;

/// A few bytes may rightly ask for all of the machine's memory, or for a step that takes minutes.
constexpr std::size_t kMostHeapBytes = 16 << 20;
constexpr std::size_t kMostSteppedBodies = 2000;
constexpr int kMostSteppedPasses = 30;

void expect(bool holds, const char* rule) {
  if (!holds) throw std::logic_error(rule);
}

/// False if `call` throws an Error with one of the codes.
template <class Call>
bool succeeds(std::initializer_list<ErrorCode> codes, Call call) {
  try {
    call();
    return true;
  } catch (const Error& error) {
    if (std::find(codes.begin(), codes.end(), error.code()) == codes.end()) throw;
    expect(*error.what() != '\0', "a refusal has a message");
    return false;
  }
}

template <class Call>
bool reads(Call call) {
  return succeeds({ErrorCode::InvalidFile, ErrorCode::FileAccess}, call);
}

template <class Vectors>
void expectFinite(const Vectors& vectors) {
  for (const Vec3& v : vectors) {
    expect(std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z), "values are finite");
  }
}

template <class AnySnapshot, class AnyWorld>
void expectRoundTrip(const AnyWorld& world) {
  AnySnapshot snapshot;
  world.saveSnapshot(snapshot);
  AnyWorld copy;
  copy.restoreSnapshot(AnySnapshot::fromBytes(snapshot.toBytes()));
  expect(copy.stateHash() == world.stateHash(), "a world's own snapshot gives its hash");
}

bool stepsQuickly(const World& world) {
  int passes = std::max(world.settings().substeps, world.settings().contacts.iterations);
  for (const SoftBodyHandle body : world.softBodies()) {
    passes = std::max(passes, world.softShape(body).properties().iterations);
  }
  return passes <= kMostSteppedPasses && world.bodyCount() <= kMostSteppedBodies;
}

void exercise(World& world) {
  expectRoundTrip<Snapshot>(world);
  if (!stepsQuickly(world)) return;
  world.setExecutor(makeExecutor(1));
  succeeds({ErrorCode::NonFiniteState, ErrorCode::UnsupportedContact, ErrorCode::InvalidState,
            ErrorCode::StepTooLong, ErrorCode::InvalidArgument},
           [&] { world.step(); });
}

bool tryScene(const fs::path& path, std::string_view /*bytes*/) {
  std::optional<detail::LoadedScene> loaded;
  reads([&] {
    detail::SceneFile file(path);
    for (const fs::path& data : file.dataFiles()) {
      if (data.parent_path() != path.parent_path()) return;
    }
    detail::Sweep(file, {}).choose(0, file);
    loaded.emplace(file.load(*std::pmr::new_delete_resource()));
  });
  if (loaded) exercise(loaded->scene.world);
  return loaded.has_value();
}

bool tryTable(const fs::path& path, std::string_view /*bytes*/) {
  const bool isTerrain = reads([&] { readTerrain(path); });
  BodyTable table;
  if (!reads([&] { table = readBodyTable(path); })) return isTerrain;
  expectFinite(table.positions);
  World world;
  world.addBodies(table.arrays());
  if (table.positions.empty()) return true;
  const fs::path copy = path.parent_path() / "copy.csv";
  writeBodyTable(world, copy);
  expect(readBodyTable(copy).positions == table.positions, "a written table loads back");
  return true;
}

bool tryObj(const fs::path& path, std::string_view /*bytes*/) {
  const bool hasVertices = reads([&] { expectFinite(readObjVertices(path)); });
  const bool isMesh = reads([&] { expectFinite(readObjMesh(path).vertices()); });
  return hasVertices || isMesh;
}

bool tryGrid(const fs::path& path, std::string_view /*bytes*/) {
  return reads([&] {
    World world;
    world.fields().add(gridField(readVectorGrid(path)), Units::Acceleration);
    world.addBody();
    exercise(world);
  });
}

template <class AnySnapshot, class AnyWorld>
bool restores(AnyWorld& world, std::span<const std::byte> bytes) {
  const std::uint64_t before = world.stateHash();
  const bool isRestored = succeeds({ErrorCode::InvalidSnapshot},
                                   [&] { world.restoreSnapshot(AnySnapshot::fromBytes(bytes)); });
  expect(isRestored || world.stateHash() == before, "a refused snapshot changes nothing");
  return isRestored;
}

bool trySnapshot(const fs::path& /*path*/, std::string_view text) {
  const std::span<const std::byte> given = std::as_bytes(std::span(text));
  std::vector<std::byte> bytes(given.begin(), given.end());
  if (bytes.size() >= sizeof(std::uint64_t)) bytes = resealed(std::move(bytes));

  if (arcade::World cast; restores<arcade::Snapshot>(cast, bytes)) {
    expectRoundTrip<arcade::Snapshot>(cast);
    cast.step();
    expect(cast.draw().size() <= cast.settings().seats, "a member is drawn once");
    return true;
  }
  World world({}, *std::pmr::new_delete_resource());
  const bool isWorld = restores<Snapshot>(world, bytes);
  if (isWorld) exercise(world);
  ObjectScene objects;
  return restores<Snapshot>(objects.world, bytes) || isWorld;
}

}  // namespace

ReaderTrial::ReaderTrial(const std::string& extension, const fs::path& folder)
    : file_(folder / ("input" + extension)) {
  fs::copy(sourceFile("tests/data/format1"), folder,
           fs::copy_options::overwrite_existing | fs::copy_options::recursive);
}

bool ReaderTrial::run(std::string_view bytes) const {
  static const std::map<fs::path, bool (*)(const fs::path&, std::string_view)> kReaders{
      {".toml", tryScene}, {".csv", tryTable}, {".xyz", tryTable},        {".npy", tryTable},
      {".obj", tryObj},    {".fga", tryGrid},  {".snapshot", trySnapshot}};
  fs::remove(file_);  // Truncating it instead would make some file systems wait for the disk.
  std::ofstream(file_, std::ios::binary) << bytes;
  try {
    const HeapCeiling ceiling(kMostHeapBytes);
    return kReaders.at(file_.extension())(file_, bytes);
  } catch (const std::bad_alloc&) {
    return false;
  }
}

}  // namespace fieldstep::test
