// How a field list is stored. docs/snapshots.md gives the layout, which is frozen.

#include "fields/src/field_entries.h"
#include "fields/src/field_kinds.h"
#include "layouts/src/bytes.h"

namespace fieldstep::detail {
namespace {

/// In place of a built-in field's index in FieldParameters.
constexpr std::uint32_t kCustomKind = 0xFFFFFFFF;
constexpr std::uint32_t kFormulaKind = 0xFFFFFFFE;

/// In a grid's first count.
constexpr std::uint64_t kCellCenteredBit = std::uint64_t{1} << 63;

template <class Stream, class Entry>
void streamOptions(Stream& stream, Entry& entry) {
  auto& options = entry.options;
  stream(entry.slot, entry.units, options.enabled, options.groups, options.startTime,
         options.stopTime);
}

template <class Stream, class VolumeType>
void streamVolume(Stream& stream, VolumeType& volume) {
  stream(volume.shape, volume.center, volume.radius, volume.extents, volume.falloff);
}

void writeGrid(ByteWriter& out, const VectorGrid& grid) {
  std::array<std::size_t, 3> counts = grid.counts();
  if (grid.samples() == GridSamples::CellCenters) counts[0] |= kCellCenteredBit;
  for (const std::uint64_t count : counts) out(count);
  out(grid.min(), grid.max());
  out.counted(spanOf(grid.values()));
}

VectorGrid readGrid(ByteReader& in) {
  std::array<std::size_t, 3> counts{};
  for (std::size_t& count : counts) count = in.read<std::uint64_t>();
  Vec3 min;
  Vec3 max;
  in(min, max);
  const bool isCellCentered = (counts[0] & kCellCenteredBit) != 0;
  counts[0] &= ~kCellCenteredBit;
  return {counts, min, max, in.counted<Vec3>(),
          isCellCentered ? GridSamples::CellCenters : GridSamples::OnNodes};
}

template <class Stream, class Parameters>
void streamTexts(Stream& stream, Parameters& formula) {
  for (auto& part : formula.value) stream.text(part.text);
  stream.text(formula.coefficient.text);
  stream.text(formula.charge.text);
  stream.text(formula.kt.text);
  stream(formula.actsAs, formula.seed);
}

FormulaParameters readFormula(ByteReader& in) {
  FormulaParameters formula;
  streamTexts(in, formula);
  in.named(formula.constants);
  in.text(formula.name);
  return formula;
}

FieldEntry readEntry(ByteReader& in) {
  FieldEntry entry{.field = {.formula = {.kind = kPrecomputedKind}}};
  streamOptions(in, entry);
  checkEntry(entry.units, entry.options);

  FieldData& field = entry.field;
  if (const auto kind = in.read<std::uint32_t>(); kind == kFormulaKind) {
    field.setFormula(readFormula(in));
  } else if (kind != kCustomKind) {
    if (kind >= kBuiltInKinds) refuseSnapshot("has a kind of field that this version lacks");
    field.parameters = defaultParameters(kind);
    visitMembers(field.parameters, in, [&](VectorGrid& grid) { grid = readGrid(in); });
    field.setParameters(field.parameters);
  }
  for (auto left = in.read<std::uint32_t>(); left > 0; --left) {
    streamVolume(in, field.volumes.emplace_back());
    checkVolume(field.volumes.back());
  }
  return entry;
}

}  // namespace

void writeFormula(ByteWriter& out, const FieldData& field) {
  streamTexts(out, field.compiled->parameters);
  out(static_cast<std::uint32_t>(field.constants.size()));
  for (std::size_t index = 0; index < field.constants.size(); ++index) {
    out.text(field.compiled->names.constants[index]);
    out(field.constants[index]);
  }
}

void FieldEntries::write(ByteWriter& out) const {
  out(static_cast<std::uint32_t>(inOrder.size()));
  for (const FieldEntry& entry : inOrder) {
    const FieldData& field = entry.field;
    streamOptions(out, entry);
    if (field.isCustom()) {
      out(kCustomKind);
    } else if (field.compiled) {
      out(kFormulaKind);
      writeFormula(out, field);
      out.text(field.compiled->parameters.name);
    } else {
      out(static_cast<std::uint32_t>(field.parameters.index()));
      visitMembers(field.parameters, out, [&](const VectorGrid& grid) { writeGrid(out, grid); });
    }
    out(static_cast<std::uint32_t>(field.volumes.size()));
    for (const Volume& volume : field.volumes) streamVolume(out, volume);
  }
  slots.write(out);
}

void FieldEntries::read(ByteReader& in) {
  std::vector<std::uint32_t> slotOfEntry;
  for (auto left = in.read<std::uint32_t>(); left > 0; --left) {
    slotOfEntry.push_back(inOrder.emplace_back(readEntry(in)).slot);
  }
  slots.read(in, slotOfEntry);
}

}  // namespace fieldstep::detail
