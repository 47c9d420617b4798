// Gravity and Coulomb's force, with Plummer's softening. Built once per instruction set.

#include "kernel/src/pairs/simd/sites.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {
namespace {

/// What a sum gives besides the force.
enum class Besides { Pace, PaceAndPasses, Totals };

/// The field at a vector of targets, for each unit of their strength and of the coupling.
template <Besides kBesides>
class FarField {
 public:
  FIELDSTEP_INLINE void begin(const PairJob& job, std::size_t place) {
    assign(targets_, loadSites(job.targets.sites + place).xyz);
    if (kBesides == Besides::PaceAndPasses)
      assign(velocities_, loadSites(job.targets.motions + place).xyz);
    squareSoftening_ = Real(job.force->softening * job.force->softening);
    assign(field_, zero3());
    sum_ = steepest_ = extra_ = Real(0.0);
  }

  FIELDSTEP_INLINE void addBodies(const MemberColumns& sources, std::size_t begin,
                                  std::size_t end) {
    for (std::size_t place = begin; place < end; ++place) {
      const Site& source = sources.sites[place];
      Real3 offset = targets_ - spread(source);
      const Real square = dot(offset, offset);
      const Real softened = square + squareSoftening_;
      // Nothing acts on itself.
      const Mask acts = square > Real(0.0);
      const Real steepness = onlyWhere(acts, Real(source.w) / (softened * squareRoot(softened)));
      field_ += offset * steepness;
      if (kBesides == Besides::Totals) {
        sum_ += steepness * softened;
        extra_ += steepness * square;
        continue;
      }
      sum_ += magnitude(steepness);
      steepest_ = atLeast(steepest_, magnitude(steepness));
      if (kBesides == Besides::PaceAndPasses && source.w != 0) {
        Real3 velocity = velocities_ - spread(sources.motions[place]);
        extra_ = atLeast(extra_, onlyWhere(acts, dot(velocity, velocity) / softened));
      }
    }
  }

  /// The softened potential's Taylor series about the centre, up to the second moments.
  template <bool kHasDipole>
  FIELDSTEP_INLINE void addMultipole(const Multipole& source) {
    Real3 offset = targets_ - spread(source.center);
    const Real square = dot(offset, offset);
    const Real inverse = Real(1.0) / squareRoot(square + squareSoftening_);
    const Real inverseSquare = inverse * inverse;
    const Real inverseCube = inverseSquare * inverse;

    const Vec3& squares = source.squares;
    const Vec3& products = source.products;
    Real3 turned{
        (offset.x * Real(squares.x) + offset.y * Real(products.z)) + offset.z * Real(products.y),
        (offset.y * Real(squares.y) + offset.z * Real(products.x)) + offset.x * Real(products.z),
        (offset.z * Real(squares.z) + offset.x * Real(products.y)) + offset.y * Real(products.x)};
    const Real spreadAlong = dot(offset, turned) * inverseSquare;
    Real first(-0.5 * ((squares.x + squares.y) + squares.z));
    if (kHasDipole) first += dot(offset, spread(source.dipole));
    const Real thrice = inverseSquare * Real(3.0);
    const Real radial = Real(source.strength) + (first + spreadAlong * Real(2.5)) * thrice;
    Real3 own = offset * radial - turned * thrice;
    if (kHasDipole) assign(own, own - spread(source.dipole));
    field_ += own * inverseCube;
    if (kBesides != Besides::Totals) {
      sum_ += Real(source.weight) * inverseCube;
      return;
    }
    const Real potential =
        Real(source.strength) * inverse + (first + spreadAlong * Real(1.5)) * inverseCube;
    sum_ += potential;
    // Each body's share, less what the softening takes from it.
    extra_ += potential - (squareSoftening_ * radial) * inverseCube;
  }

  FIELDSTEP_INLINE void finish(const PairJob& job, std::size_t place) const {
    const Real factor = loadSites(job.targets.sites + place).w * Real(job.coupling);
    if (kBesides == Besides::Totals)
      return storeResults(job, place, field_ * factor, sum_ * factor, extra_ * factor);
    // Nothing needs finer steps than a swing through the softened core.
    const Real ofCore =
        Real(job.greatestSource) / (squareSoftening_ * squareRoot(squareSoftening_));
    const Real ofOrbit =
        atMost(steepest_ * Real(job.orbitStrictness * job.orbitStrictness), ofCore);
    storeResults(job, place, field_ * factor, atLeast(sum_, ofOrbit) * magnitude(factor),
                 zeroWhere(factor == Real(0.0), extra_));
  }

 private:
  Real3 targets_;
  Real3 velocities_;
  Real squareSoftening_;
  Real3 field_;
  Real sum_;
  Real steepest_;
  Real extra_;
};

template <Besides kBesides>
FIELDSTEP_FLATTEN void sumDirectlyWith(const PairJob& job, std::size_t begin, std::size_t end) {
  const MemberColumns sources = job.sources;  // A copy, which no store can alias.
  for (std::size_t place = begin; place < end; place += kLanes) {
    FarField<kBesides> field;
    field.begin(job, place);
    field.addBodies(sources, 0, sources.count);
    field.finish(job, place);
  }
}

void sumDirectly(const PairJob& job, std::size_t begin, std::size_t end) {
  if (job.wantsTotals) return sumDirectlyWith<Besides::Totals>(job, begin, end);
  if (job.watchesPasses) return sumDirectlyWith<Besides::PaceAndPasses>(job, begin, end);
  sumDirectlyWith<Besides::Pace>(job, begin, end);
}

/// One group of targets walks the sources' tree, as in Barnes (1990). What it takes whole and what
/// it opens depend on its box alone, and so are the same at any width of vector.
template <Besides kBesides>
class TreeWalk {
 public:
  TreeWalk(const PairJob& job, const SourceTree& tree, const TreeNode& group)
      : job_(job),
        tree_(tree),
        group_(group),
        vectors_((group.end - group.begin + kLanes - 1) / kLanes) {}

  void run() {
    for (std::size_t vector = 0; vector < vectors_; ++vector)
      fields_[vector].begin(job_, group_.begin + vector * kLanes);
    for (std::uint32_t index = 0; index < tree_.nodes[0].after;) {
      const TreeNode& node = tree_.nodes[index];
      if (isFar(tree_.multipoles[index])) {
        far_[farCount_++] = index;
      } else if (node.after == index + 1) {
        addLeaf(node);
      } else {
        ++index;
        continue;
      }
      index = node.after;
      if (farCount_ == kBatch || runCount_ == kBatch) settle();
    }
    settle();
    for (std::size_t vector = 0; vector < vectors_; ++vector)
      fields_[vector].finish(job_, group_.begin + vector * kLanes);
  }

 private:
  static constexpr std::size_t kBatch = 64;

  struct Run {
    std::uint32_t begin;
    std::uint32_t end;
  };

  bool isFar(const Multipole& source) const {
    const auto gap = [](double least, double own, double greatest) {
      const double larger = least - own > own - greatest ? least - own : own - greatest;
      return (larger + __builtin_fabs(larger)) * 0.5;
    };
    const auto& [least, greatest] = group_.bounds;
    const double x = gap(least.x, source.center.x, greatest.x);
    const double y = gap(least.y, source.center.y, greatest.y);
    const double z = gap(least.z, source.center.z, greatest.z);
    return (x * x + y * y) + z * z > source.opensWithin;
  }

  void addLeaf(const TreeNode& leaf) {
    if (runCount_ == 0 || runs_[runCount_ - 1].end != leaf.begin)
      runs_[runCount_++].begin = leaf.begin;
    runs_[runCount_ - 1].end = leaf.end;
  }

  FIELDSTEP_FLATTEN void settle() {
    const MemberColumns sources = job_.sources;
    for (std::size_t vector = 0; vector < vectors_; ++vector) {
      FarField<kBesides> field = fields_[vector];
      for (std::size_t at = 0; at < farCount_; ++at) {
        const Multipole& source = tree_.multipoles[far_[at]];
        tree_.hasDipoles ? field.template addMultipole<true>(source)
                         : field.template addMultipole<false>(source);
      }
      for (std::size_t at = 0; at < runCount_; ++at)
        field.addBodies(sources, runs_[at].begin, runs_[at].end);
      fields_[vector] = field;
    }
    farCount_ = runCount_ = 0;
  }

  const PairJob& job_;
  const SourceTree tree_;
  const TreeNode group_;
  const std::size_t vectors_;
  FarField<kBesides> fields_[kGroupPoints / kLanes];
  std::uint32_t far_[kBatch];
  Run runs_[kBatch];
  std::size_t farCount_ = 0;
  std::size_t runCount_ = 0;
};

void sumByTree(const PairJob& job, const SourceTree& tree, const TreeNode& group) {
  job.wantsTotals ? TreeWalk<Besides::Totals>(job, tree, group).run()
                  : TreeWalk<Besides::Pace>(job, tree, group).run();
}

}  // namespace

extern constinit const FarKernels kFarKernels{sumDirectly, sumByTree};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
