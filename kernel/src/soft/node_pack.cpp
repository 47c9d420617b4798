#include "kernel/src/soft/node_pack.h"

#include "geometry/src/bounds.h"
#include "layouts/src/isa_dispatch.h"

namespace fieldstep::detail {

FIELDSTEP_DISPATCH(SoftKernels, kSoftKernels)

namespace {

constexpr double kWorkPerElement = 2;
constexpr double kWorkPerNode = 3;

std::size_t inWholeSlots(std::size_t count) {
  return (count + kSoftLanes - 1) / kSoftLanes * kSoftLanes;
}

}  // namespace

void NodePack::layOut(const SoftElements& elements, std::size_t particles, std::size_t bodies) {
  elements_ = &elements;
  particles_ = particles;
  width_ = bodies > 1 ? kSoftLanes : 1;
  // A batch may reach past the last node. An odd count of cache lines spreads the planes over the
  // cache's sets.
  const std::size_t used = particles * width_;
  const std::size_t stride = (inWholeSlots(used) + kSoftLanes) | kSoftLanes;
  if (planes_.size() < stride * kNodePlanes) planes_.resize(stride * kNodePlanes);
  job_ = {.stride = stride,
          .batches = elements.batches.data(),
          .singles = elements.singles.data(),
          .scatteredEnds = elements.scatteredEnds.data(),
          .constants = elements.constants.data()};
  for (std::size_t plane = 0; plane < kNodePlanes; ++plane)
    job_.planes[plane] = &planes_[plane * stride];
  std::ranges::fill(job_.forceScale, 1);
  tallies_.resize(elements.chunkCount());

  const std::size_t firstUnset = bodies == width_ ? used : 0;
  for (std::size_t plane = 0; plane < kSwelling; ++plane)
    std::fill(&planes_[plane * stride + firstUnset], &planes_[(plane + 1) * stride], 0);
  clearForces();
}

void NodePack::set(double (&lanes)[kSoftLanes], std::size_t body, double value) const {
  std::fill_n(lanes + body, kSoftLanes / width_, value);
}

void NodePack::setGroup(std::size_t body, std::size_t group, double stiffness, double viscosity) {
  set(job_.stiffness[group], body, stiffness);
  set(job_.viscosity[group], body, viscosity);
}

void NodePack::setDrift(std::size_t body, Vec3 velocity) {
  for (std::size_t axis = 0; axis < 3; ++axis) set(job_.drift[axis], body, velocity.*kAxes[axis]);
  for (std::size_t spare = particles_; width_ == 1 && spare < inWholeSlots(particles_); ++spare)
    nodesOf(0).set(kVelocity, spare, velocity);
}

void NodePack::clear(std::size_t plane, std::size_t count) {
  std::fill_n(&planes_[plane * job_.stride], count * job_.stride, 0);
}

const PackKernels& NodePack::kernels() const {
  return width_ == 1 ? activeSoftKernels().alone : activeSoftKernels().sideBySide;
}

double NodePack::work() const {
  return (kWorkPerElement * static_cast<double>(elements_->count) +
          kWorkPerNode * static_cast<double>(particles_)) *
         static_cast<double>(width_);
}

template <class Visit>
void NodePack::forEachRun(const Workers& workers, Visit visit) {
  const std::size_t chunks = tallies_.size();
  for (std::size_t parity = 0; parity < std::min<std::size_t>(chunks, 2); ++parity) {
    workers.forEach((chunks + 1 - parity) / 2, work() / static_cast<double>(chunks),
                    [&](std::size_t half) {
                      const std::size_t chunk = 2 * half + parity;
                      for (std::size_t run = elements_->firstRuns[chunk];
                           run < elements_->firstRuns[chunk + 1]; ++run)
                        visit(elements_->runs[run], tallies_[chunk]);
                    });
  }
}

template <class Visit>
void NodePack::forEachChunk(const Workers& workers, Visit visit) {
  const std::size_t size = elements_->chunkSize;
  workers.forEach(tallies_.size(), kWorkPerNode * static_cast<double>(size),
                  [&](std::size_t chunk) {
                    visit(chunk * size, std::min((chunk + 1) * size, particles_), tallies_[chunk]);
                  });
  gatherTallies();
}

void NodePack::gatherTallies() {
  PackTally& all = tallies_.front();
  for (PackTally& one : std::span(tallies_).subspan(1)) {
    for (std::size_t group = 0; group < kStiffnessGroups; ++group) {
      all.energy[group][0] += one.energy[group][0];
      all.strain[group][0] = std::max(all.strain[group][0], one.strain[group][0]);
    }
    all.growth[0] = std::max(all.growth[0], one.growth[0]);
    all.power[0] += one.power[0];
    all.response[0] += one.response[0];
    all.force[0] += one.force[0];
    all.squaredSpread[0] = std::max(all.squaredSpread[0], one.squaredSpread[0]);
    one = {};
  }
}

void NodePack::findSpreads(const Workers& workers) {
  std::ranges::fill(tallies_, PackTally{});
  forEachChunk(workers, [&, find = kernels().findSpreads](std::size_t begin, std::size_t end,
                                                          PackTally& tally) {
    find(job_, begin, end, tally);
  });
}

void NodePack::findForces(const Workers& workers, bool ofFlex) {
  const PackKernels& own = kernels();
  std::ranges::fill(tallies_, PackTally{});
  if (elements_->averagesPressure && !ofFlex) {
    clear(kSwelling, 1);
    forEachRun(workers, [&](const ElementRun& run, PackTally&) {
      if (run.kind == ElementKind::SolidTetrahedron) own.addSwelling(job_, run);
    });
  }
  forEachRun(workers, [&](const ElementRun& run, PackTally& tally) {
    if ((run.group == kFlex) == ofFlex) own.addForces(job_, run, tally);
  });
  gatherTallies();
}

void NodePack::sumForces(const Workers& workers) {
  forEachChunk(workers,
               [&, sum = kernels().sumForces](std::size_t begin, std::size_t end,
                                              PackTally& tally) { sum(job_, begin, end, tally); });
}

void NodePack::advance(double h, double kickShare, bool dampsFlexing, const Workers& workers) {
  job_.h = h;
  job_.kickShare = kickShare;
  std::ranges::fill(job_.part, 1);
  if (dampsFlexing) {
    // The hinges must see the velocity at the positions' own time, or they would feed fast modes.
    const auto& viscosity = job_.viscosity[kFlex];
    std::ranges::transform(viscosity, job_.part, [](double own) { return own != 0 ? 0.5 : 0; });
    job_.endsCycle = false;
    advance(workers);
    findForces(workers, true);
    for (double& part : job_.part) part = 1 - part;
  }
  job_.endsCycle = true;
  advance(workers);
}

void NodePack::advance(const Workers& workers) {
  forEachChunk(workers,
               [&, move = kernels().advance](std::size_t begin, std::size_t end, PackTally& tally) {
                 move(job_, begin, end, tally);
               });
}

}  // namespace fieldstep::detail
