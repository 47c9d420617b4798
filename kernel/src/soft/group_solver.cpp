#include "kernel/src/soft/group_solver.h"

#include "layouts/src/isa_dispatch.h"

namespace fieldstep::detail {

FIELDSTEP_DISPATCH(SoftKernels, kSoftKernels)

namespace {

constexpr double kWorkPerLinkBatch = 20;
constexpr double kWorkPerStripLink = 8;

/// Whether each iteration also runs the colours in reverse, lest a stiff closed mesh jitter.
bool goesBack(const SoftTopology& shape) {
  return std::holds_alternative<TriangleMesh>(shape.form);
}

double softnessOf(double compliance, double h) { return std::min(compliance / (h * h), 1e300); }

/// Cuts a folded body into `strips`, and returns how many it has.
std::size_t cutIntoStrips(const NodeStrip whole, std::size_t stripSize, NodeStrip* strips) {
  const std::span<const std::uint32_t> rows = whole.nodes.rows;
  std::size_t count = 0;
  for (std::size_t first = 0; first < rows.size(); first += stripSize, ++count) {
    strips[count] = {{whole.nodes.first + count, kSoftLanes, whole.nodes.origin,
                      rows.subspan(first, std::min(stripSize, rows.size() - first))},
                     whole.place + first,
                     whole.isRun};
  }
  return count;
}

/// One of the two lists that a layout solves: links and tetrahedra, or strips' links and seams.
struct BatchList {
  ConstraintPass pass;
  const void* batches;
  std::size_t count;
  double work;  // Per batch.
};

std::array<BatchList, 2> batchListsOf(const SoftTopology& shape, const Folding* folding,
                                      bool sideBySide) {
  const SoftKernels& kernels = activeSoftKernels();
  const auto listOf = [](ConstraintPass pass, const auto& batches, double work) {
    return BatchList{pass, batches.data(), batches.size(), work};
  };
  if (folding != nullptr) {
    return {listOf(kernels.linksOfStrips, folding->stripLinks, kWorkPerStripLink),
            listOf(kernels.linksOfSeams, folding->seams, 2 * kWorkPerLinkBatch)};
  }
  return {listOf(sideBySide ? kernels.linksOfSeveral : kernels.linksOfOne, shape.linkBatches,
                 kWorkPerLinkBatch),
          listOf(sideBySide ? kernels.tetrahedraOfSeveral : kernels.tetrahedraOfOne,
                 shape.tetrahedronBatches, 2 * kWorkPerLinkBatch)};
}

}  // namespace

void GroupSolver::prepareStages(Layout layout, double h) {
  if (layout == staged_) return;
  const SoftTopology& shape = *layout.shape;
  const Folding* folding = layout.folding();
  const bool keepsMultipliers = shape.properties.iterations > 1 || goesBack(shape);
  staged_ = {};

  const auto lists = batchListsOf(shape, folding, layout.sideBySide);
  const std::size_t perBatch = kSoftLanes * (layout.sideBySide ? kSoftLanes : 1);
  multipliers_.assign(keepsMultipliers ? (lists[0].count + lists[1].count) * perBatch : 0, 0);
  jobs_.clear();
  jobs_.reserve(2 * shape.colours.size());  // The stages point to them.
  stages_.clear();
  const double face = shape.meanSpacing * shape.meanSpacing;
  for (std::size_t index = 0; index < shape.colours.size(); ++index) {
    const SoftTopology::Colour& colour = shape.colours[index];
    const auto add = [&](std::size_t list, std::size_t begin, std::size_t end) {
      if (begin == end) return;
      jobs_.push_back(
          {lists[list].batches, nodes_.data(), softnessOf(colour.compliance, h), face * face / 2,
           keepsMultipliers ? multipliers_.data() + list * lists[0].count * perBatch : nullptr});
      stages_.push_back({lists[list].pass, &jobs_.back(), begin, end, lists[list].work});
    };
    if (folding == nullptr) {
      add(colour.isOfLinks ? 0 : 1, colour.begin, colour.end);
      continue;
    }
    const Folding::Colour before = index == 0 ? Folding::Colour{} : folding->colours[index - 1];
    add(0, before.endOfStripLinks, folding->colours[index].endOfStripLinks);
    add(1, before.endOfSeams, folding->colours[index].endOfSeams);
  }
  if (!keepsMultipliers) staged_ = layout;
}

void GroupSolver::iterate(Layout layout, std::span<const SoftNodes> members, double h,
                          const Workers& workers) {
  prepareStages(layout, h);
  const SoftTopology& shape = *layout.shape;
  const double volumeSoftness = softnessOf(shape.properties.volumeCompliance * kVolume6Squared, h);
  double pressures[kSoftLanes]{};
  bool hasSwept = false;
  const auto pass = [&] {
    if (std::exchange(hasSwept, true)) std::reverse(stages_.begin(), stages_.end());
    runStages(workers, stages_);
  };
  for (int iteration = 0; iteration < shape.properties.iterations; ++iteration) {
    pass();
    for (std::size_t lane = 0; shape.hasPressure() && lane < members.size(); ++lane) {
      pressures[lane] = keepVolume(members[lane], shape, volumeSoftness, pressures[lane], loads_);
    }
    if (goesBack(shape)) pass();
  }
}

bool GroupSolver::solve(const Substep& substep, SoftGroup group, const Workers& workers) {
  const SoftRoster& roster = substep.roster;
  const SoftTopology& shape = *roster.bodies[group.front()].shape;
  const Layout layout{&shape, group.size() > 1};
  const Folding* folding = layout.folding();
  const std::size_t lanes = layout.sideBySide || folding != nullptr ? kSoftLanes : 1;
  const std::size_t spare =
      (folding != nullptr ? folding->stripSize : shape.points.size()) * kNodeDoubles * lanes;
  nodes_.resize(spare + kNodeDoubles * lanes);
  const bool hasIdleLanes = layout.sideBySide && group.size() != lanes;
  std::fill(nodes_.data() + (hasIdleLanes ? 0 : spare), nodes_.data() + nodes_.size(), 0);

  SoftNodes members[kSoftLanes];
  NodeStrip strips[kSoftLanes];
  for (std::size_t lane = 0; lane < group.size(); ++lane) {
    const SoftRoster::Body& body = roster.bodies[group[lane]];
    const auto rows = roster.rowsOf(body);
    members[lane] = {nodes_.data() + lane, lanes, substep.bodies.positions()[rows.front()], rows,
                     folding != nullptr ? folding->offsets.data() : nullptr};
    strips[lane] = {members[lane], body.first, body.isRun};
  }
  const NodeStrips used(strips, folding != nullptr
                                    ? cutIntoStrips(strips[0], folding->stripSize, strips)
                                    : group.size());

  readNodes(used, substep.bodies, roster, workers);
  for (std::size_t lane = 0; lane < group.size(); ++lane) {
    if (shape.catchesAir()) {
      catchAir(members[lane], shape, substep.bodies, *substep.air, substep.h, loads_, workers);
    }
    if (!substep.tethers.empty()) pullTethers(members[lane], substep.tethers[group[lane]], workers);
  }
  iterate(layout, {members, group.size()}, substep.h, workers);
  return writeNodes(used, substep.bodies, substep.h, workers);
}

}  // namespace fieldstep::detail
