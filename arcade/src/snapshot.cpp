// Snapshots, their stored form, and the state hash, which is taken over the same bytes less the
// ids. docs/snapshots.md gives the layout.

#include "fieldstep/arcade/snapshot.h"

#include <bit>

#include "arcade/src/ranges.h"
#include "arcade/src/state.h"
#include "kernel/src/persist/snapshot_envelope.h"
#include "kernel/src/state/hash_bytes.h"
#include "layouts/src/float_mode.h"

namespace fieldstep::arcade {

using namespace detail;

namespace {

constexpr Envelope kArcadeEnvelope{
    {'F', 'S', 'T', 'P', 'A', 'R', 'C', 'D'}, 1, "a snapshot of a fieldstep arcade world"};

enum class Section : std::uint32_t { World = 1, Map = 2, Forces = 3, Members = 4, Ids = 5 };

/// Writes every NaN alike, for their signs and payloads differ between processors.
struct PlainWriter {
  template <class... Values>
  void operator()(const Values&... values) {
    (write(values), ...);
  }

  template <class Value>
  void write(const Value& value) {
    out(value);
  }
  void write(double value) {
    out(std::isnan(value) ? 0x7FF8000000000000 : std::bit_cast<std::uint64_t>(value));
  }
  template <class Value>
  void optional(const std::optional<Value>& value) {
    out.optional(value);
  }

  ByteWriter& out;
};

template <class Stream, class Record>
void streamMember(Stream& stream, Record& member) {
  auto& profile = member.profile;
  stream(member.pos.x, member.pos.y, member.velocity.dx, member.velocity.dy, member.mass,
         member.pixel, member.offset, member.size, member.contacts, profile.heeds,
         profile.spanColumns, profile.spanRows, profile.prop, profile.flipX, profile.flipY,
         profile.hidden);
  stream.optional(profile.cell);
  stream.optional(profile.solid);
  stream(profile.confined);
  if (profile.confined) stream(member.confines);
}

void writeForce(PlainWriter& out, const ForceSlot& slot) {
  out(static_cast<std::uint8_t>(slot.index()));
  if (const auto* gravity = std::get_if<Gravity>(&slot)) {
    out(gravity->strength(), gravity->terminalVelocity(), gravity->direction());
  } else if (const auto* air = std::get_if<Atmosphere>(&slot)) {
    out(air->density());
  } else if (const auto* wind = std::get_if<Wind>(&slot)) {
    ArcadeForceAccess::streamWind(out, *wind);
  }
}

ForceSlot readForce(ByteReader& in) {
  const auto requireShare = [](double share) { requireIntact(share >= 0 && share <= 1, "forces"); };
  switch (in.read<std::uint8_t>()) {
    case 0: return CustomPlace{};
    case 1: {
      Gravity gravity;
      gravity.setStrength(in.read<double>());
      gravity.setTerminalVelocity(in.read<double>());
      return gravity.withDirection(in.read<Direction>());
    }
    case 2: {
      const auto density = in.read<double>();
      requireShare(density);
      return Atmosphere().withDensity(density);
    }
    case 3: {
      Wind wind(0);
      ArcadeForceAccess::streamWind(in, wind);
      requireShare(wind.exposure());
      return wind.withDirection(wind.direction());
    }
    default: refuseSnapshot("has a kind of force that this version does not know");
  }
}

void writeAllButIds(ByteWriter& bytes, const ArcadeData& world) {
  PlainWriter out{bytes};
  const WorldSettings& settings = world.settings;
  writeSection(bytes, Section::World, [&] {
    out(std::uint64_t{settings.seats}, settings.map, settings.tile, settings.screen,
        settings.mapless, world.solid);
  });
  writeSection(bytes, Section::Map, [&] {
    out(world.map.cellFlags());
    bytes.array(world.map.cells());
  });
  writeSection(bytes, Section::Forces, [&] {
    for (const ForceSlot& slot : world.forces) writeForce(out, slot);
  });
  writeSection(bytes, Section::Members, [&] {
    for (std::size_t seat = 0; seat < world.roster.extent(); ++seat) {
      out(world.roster.isTaken(seat));
      if (!world.roster.isTaken(seat)) continue;
      const MemberRecord member = world.roster.record(seat);
      streamMember(out, member);
    }
  });
}

void readMap(ByteReader& in, TileMap& map) {
  for (int cell = 0; cell < kCellCount; ++cell) map.setCellFlags(cell, in.read<Flags>());
  if (in.atEnd()) return;
  std::vector<std::uint8_t> cells;
  in.array(cells, map.tileCount());
  map.setCells(std::move(cells));
}

void checkRecord(const MemberRecord& member) {
  checkSize(member.size);
  checkOffset(member.offset);
  checkConfines(member.confines);
  checkSpan({member.profile.spanColumns, member.profile.spanRows});
  const std::int32_t mostLag = member.profile.prop ? 0 : 1;
  const auto follows = [&](std::int64_t pixel, double position) {
    return std::abs(pixel) <= kPixelLimit && std::abs(pixel - pixelOf(position)) <= mostLag;
  };
  requireIntact(follows(member.pixel.x, member.pos.x) && follows(member.pixel.y, member.pos.y),
                "pixels");
  requireIntact(member.profile.prop ? member.contacts == Contacts{} : member.contacts.sides < 16,
                "contacts");
}

void readMembers(ByteReader& in, ArcadeData& world) {
  for (std::size_t seat = 0; !in.atEnd(); ++seat) {
    requireIntact(seat < world.settings.seats, "seats");
    if (!in.read<bool>()) continue;
    MemberRecord member{.profile = {.generation = 1}};
    streamMember(in, member);
    checkRecord(member);
    world.roster.occupy(seat, member);
    world.updateRole(seat);
  }
}

void readIds(ByteReader& in, ArcadeData& world) {
  in(world.lastGeneration);
  requireIntact(world.lastGeneration <= INT64_MAX, "ids");  // Leaves room to count up.
  for (std::size_t seat = 0; seat < world.roster.extent(); ++seat) {
    if (!world.roster.isTaken(seat)) continue;
    std::uint64_t& generation = world.roster.profile(seat).generation;
    in(generation);
    requireIntact(generation != 0 && generation <= world.lastGeneration, "ids");
  }
}

std::unique_ptr<ArcadeData> readWorld(ByteReader& in) {
  std::unique_ptr<ArcadeData> world;
  readSection(in, Section::World, [&](ByteReader& section) {
    WorldSettings settings{.seats = section.read<std::uint64_t>()};
    section(settings.map, settings.tile, settings.screen, settings.mapless);
    world = std::make_unique<ArcadeData>(settings, defaultArenaMemory());
    section(world->solid);
  });
  readSection(in, Section::Map, [&](ByteReader& section) { readMap(section, world->map); });
  readSection(in, Section::Forces, [&](ByteReader& section) {
    while (!section.atEnd()) world->forces.push_back(readForce(section));
  });
  readSection(in, Section::Members, [&](ByteReader& section) { readMembers(section, *world); });
  readSection(in, Section::Ids, [&](ByteReader& section) { readIds(section, *world); });
  requireNoMoreSections(in);
  return world;
}

void requireSameCustomPlaces(std::span<const ForceSlot> saved, std::span<const ForceSlot> present) {
  const auto isCustom = [](std::span<const ForceSlot> slots, std::size_t index) {
    return index < slots.size() && std::holds_alternative<CustomPlace>(slots[index]);
  };
  for (std::size_t index = 0; index < std::max(saved.size(), present.size()); ++index) {
    if (isCustom(saved, index) == isCustom(present, index)) continue;
    refuseSnapshot(std::string(isCustom(saved, index) ? "has a" : "has no") +
                   " custom force at index " + std::to_string(index) + ", unlike this world");
  }
}

}  // namespace

Snapshot::Snapshot() = default;
Snapshot::Snapshot(Snapshot&& other) noexcept = default;
Snapshot& Snapshot::operator=(Snapshot&& other) noexcept = default;
Snapshot::~Snapshot() = default;

const ArcadeData& Snapshot::data() const {
  if (!data_) refuseSnapshot("is empty");
  return *data_;
}

std::vector<std::byte> Snapshot::toBytes() const {
  const ArcadeData& world = data();
  ByteWriter out = kArcadeEnvelope.begin();
  inStandardFloatMode([&] { writeAllButIds(out, world); });
  writeSection(out, Section::Ids, [&] {
    out(world.lastGeneration);
    for (std::size_t seat = 0; seat < world.roster.extent(); ++seat) {
      if (world.roster.isTaken(seat)) out(world.roster.profile(seat).generation);
    }
  });
  return Envelope::seal(std::move(out));
}

Snapshot Snapshot::fromBytes(std::span<const std::byte> bytes) {
  ByteReader in = kArcadeEnvelope.open(bytes);
  Snapshot snapshot;
  refusingBadValues([&] { inStandardFloatMode([&] { snapshot.data_ = readWorld(in); }); });
  return snapshot;
}

std::uint64_t World::stateHash() const {
  ByteWriter out;
  inStandardFloatMode([&] { writeAllButIds(out, read().data); });
  return hashBytes(out.bytes);
}

void World::saveSnapshot(Snapshot& snapshot) const {
  const ArcadeData& world = read().data;
  std::unique_ptr<ArcadeData> fresh;
  if (snapshot.empty()) fresh = std::make_unique<ArcadeData>(world.settings, defaultArenaMemory());
  (fresh ? fresh : snapshot.data_)->copyFrom(world);
  if (fresh) snapshot.data_ = std::move(fresh);
}

void World::restoreSnapshot(const Snapshot& snapshot) {
  ArcadeData& world = edit().data;
  const ArcadeData& saved = snapshot.data();
  requireSameCustomPlaces(saved.forces, world.forces);
  world.copyFrom(saved);
}

}  // namespace fieldstep::arcade
