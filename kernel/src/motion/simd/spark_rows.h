#pragma once

#include "kernel/src/motion/simd/integrator.h"
#include "kernel/src/motion/simd/spark_bounce.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// Which of a tile's rows are sparks, what they are like, and what they have touched.
class SparkRows {
 public:
  SparkRows(const StepJob& job, const StepTile& tile) : job_(job), tile_(tile) {}

  /// Returns whether there is any.
  bool begin() {
    if (!readKinds()) return false;
    shared_.firstRow = job_.rowsBefore + tile_.firstRow;
    shared_.rows = tile_.rows;
    shared_.hasOtherTouches = false;
    for (std::uint64_t& word : shared_.isPushedOut) word = 0;
    for (std::uint64_t& word : shared_.isSurveyed) word = 0;
    shared_.masses = job_.mass.perRow != nullptr ? job_.mass.perRow + tile_.firstRow : nullptr;
    shared_.mass = job_.mass.shared;
    if (job_.sparks->restTimes != nullptr)
      prefetch(job_.sparks->restTimes, tile_.firstRow, tile_.rows);
    for (std::size_t i = 0; i < tile_.vectors; ++i)
      store(shared_.collider + i * kLanes, Real(-1.0));
    return true;
  }

  SparkTile& shared() { return shared_; }
  const SparkSurface& surfaceOf(std::size_t row) const { return kindOf(row).surface; }

  FIELDSTEP_INLINE Real radius(std::size_t i) const { return load(shared_.radius + i * kLanes); }
  /// As `radiusFor`, for every vector. They last until the next call.
  FIELDSTEP_INLINE const Real* radiiFor(const LaneCollider& collider) {
    if (areMet(surface_, collider.surface)) return reinterpret_cast<const Real*>(shared_.radius);
    for (std::size_t i = 0; i < tile_.vectors; ++i) someRadii_[i] = radiusFor(collider, i);
    return someRadii_;
  }
  /// Minus infinity for those that pass through it.
  FIELDSTEP_INLINE Real radiusFor(const LaneCollider& collider, std::size_t i) const {
    if (areMet(surface_, collider.surface)) return radius(i);
    return isAlike_ ? Real(kNoSpark) : radiusOfEach(collider, i);
  }

  FIELDSTEP_INLINE SparkGrip gripOn(const LaneCollider& collider, std::size_t i) const {
    const auto own = [&](std::size_t column, double shared) {
      return isAlike_ ? Real(shared) : load(surfaces_[column] + i * kLanes);
    };
    const SparkSurface& other = collider.surface;
    return {own(0, surface_.rootOfSliding) * Real(other.rootOfSliding),
            own(1, surface_.rootOfSticking) * Real(other.rootOfSticking),
            atLeast(own(2, surface_.restitution), Real(other.restitution))};
  }

  /// Notes hits that have added `speed` along the normal. `pointsOfHits()` gives their places.
  template <class Points>
  FIELDSTEP_INLINE void touch(std::size_t i, Mask hits, Real collider, const Real3& normal,
                              Real speed, int substep, Points pointsOfHits) {
    const auto set = [&](double* column, Mask mask, Real value) {
      store(column + i * kLanes, choose(mask, value, load(column + i * kLanes)));
    };
    const Real impulse = speed * (shared_.masses != nullptr ? tile_.vectorOf(shared_.masses, i)
                                                            : Real(shared_.mass));
    const Real known = load(shared_.collider + i * kLanes);
    const Mask isAgain = both(hits, known == collider);
    set(shared_.impulse, isAgain, load(shared_.impulse + i * kLanes) + impulse);
    const Mask isNew = both(hits, opposite(isAgain));
    if (!anyLane(isNew)) return;

    Real3 point = pointsOfHits();
    const Mask isFirst = both(isNew, known < Real(0.0));
    set(shared_.collider, isFirst, collider);
    set(shared_.impulse, isFirst, impulse);
    set(shared_.substep, isFirst, Real(static_cast<double>(substep)));
    set(shared_.normal[0], isFirst, normal.x);
    set(shared_.normal[1], isFirst, normal.y);
    set(shared_.normal[2], isFirst, normal.z);
    set(shared_.point[0], isFirst, point.x);
    set(shared_.point[1], isFirst, point.y);
    set(shared_.point[2], isFirst, point.z);
    if (const std::uint64_t lanes = bitsOf(both(isNew, opposite(isFirst))); lanes != 0)
        [[unlikely]] {
      Vec3 normals[kLanes];
      Vec3 points[kLanes];
      double numbers[2][kLanes];
      store3(&normals[0].x, normal);
      store3(&points[0].x, point);
      store(numbers[0], impulse);
      store(numbers[1], collider);
      for (std::size_t lane = 0; lane < kLanes && i * kLanes + lane < tile_.rows; ++lane) {
        if ((lanes >> lane & 1) == 0) continue;
        job_.sparks->sweeper->keep({normals[lane], points[lane], numbers[0][lane], substep},
                                   static_cast<std::size_t>(numbers[1][lane]), shared_,
                                   i * kLanes + lane);
      }
    }
  }

  void finish() {
    setBits(shared_.hasTouched,
            [&](std::size_t i) { return load(shared_.collider + i * kLanes) >= Real(0.0); });
    if (job_.sparks->restTimes != nullptr && job_.endSubstep == job_.settings.substeps) {
      runTimers();
    } else {
      for (std::uint64_t& word : shared_.isDrowsy) word = 0;
    }
    job_.sparks->sweeper->report(shared_);
  }

 private:
  static constexpr double kNoSpark = -__builtin_inf();

  FIELDSTEP_INLINE static bool areMet(const SparkSurface& a, const SparkSurface& b) {
    return (a.collisionGroups & b.collisionMask) != 0 && (b.collisionGroups & a.collisionMask) != 0;
  }

  /// Spare lanes mirror the last body.
  FIELDSTEP_INLINE const SparkKind& kindOf(std::size_t row) const {
    const SparkJob& sparks = *job_.sparks;
    if (sparks.kindOfRow == nullptr) return *sparks.kinds;
    return sparks
        .kinds[sparks.kindOfRow[tile_.firstRow + (row < tile_.rows ? row : tile_.rows - 1)]];
  }

  [[gnu::noinline]] Real radiusOfEach(const LaneCollider& collider, std::size_t i) const {
    double radii[kLanes];
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const std::size_t row = i * kLanes + lane;
      radii[lane] = areMet(surfaceOf(row), collider.surface) ? shared_.radius[row] : kNoSpark;
    }
    return load(radii);
  }

  bool readKinds() {
    const SparkJob& sparks = *job_.sparks;
    const std::size_t first = tile_.firstRow;
    for (std::size_t row = 0; sparks.kindOfRow != nullptr && row < kTileRows; row += 16)
      prefetchLine(sparks.kindOfRow + first, (kTileRows + row) * sizeof(std::uint32_t));
    const auto differ = [&](const std::uint32_t* column, std::uint32_t value) {
      std::uint32_t difference = 0;
      for (std::size_t row = first; row < first + tile_.rows; ++row)
        difference |= column[row] ^ value;
      return difference != 0;
    };
    const bool hasNewborn = job_.newborn.begin < first + tile_.rows && first < job_.newborn.end;
    const bool hasSoft = sparks.softSlots != nullptr && differ(sparks.softSlots, ~0U);
    const bool isMixed =
        hasNewborn || hasSoft ||
        (sparks.kindOfRow != nullptr && differ(sparks.kindOfRow, sparks.kindOfRow[first]));
    if (!isMixed && !kindOf(0).isSpark) return false;

    auto* radii = reinterpret_cast<Real*>(shared_.radius);
    tile_.loadAttribute(job_.radius, radii);
    for (std::size_t i = 0; i < tile_.vectors; ++i) {
      const Real least(sparks.isBinary32 ? sumOfMagnitudes(tile_.position[i]) * Real(0x1p-23)
                                         : Real(0.0));
      radii[i] = choose(radii[i] > Real(0.0), atLeast(radii[i], least), Real(kNoSpark));
    }
    surface_ = kindOf(0).surface;
    isAlike_ = true;
    if (!isMixed) return true;

    const SparkKind* last = nullptr;
    for (std::size_t at = 0; at < tile_.vectors * kLanes; ++at) {
      const std::size_t row = first + (at < tile_.rows ? at : tile_.rows - 1);
      const SparkKind& kind = kindOf(at);
      // Any ball is a spark in the step of its birth.
      const bool isSpark =
          (kind.isSpark || (row >= job_.newborn.begin && row < job_.newborn.end)) &&
          !(hasSoft && sparks.softSlots[row] != ~0U);
      shared_.radius[at] = isSpark ? shared_.radius[at] : kNoSpark;
      if (&kind == last || !(shared_.radius[at] > 0)) continue;
      if (last == nullptr) surface_ = kind.surface;
      isAlike_ = last == nullptr;
      surface_.collisionGroups &= kind.surface.collisionGroups;
      surface_.collisionMask &= kind.surface.collisionMask;
      last = &kind;
    }
    for (std::size_t at = 0; !isAlike_ && at < tile_.vectors * kLanes; ++at) {
      const SparkSurface& own = surfaceOf(at);
      surfaces_[0][at] = own.rootOfSliding;
      surfaces_[1][at] = own.rootOfSticking;
      surfaces_[2][at] = own.restitution;
    }
    return last != nullptr;
  }

  /// Sets a bit for each row, from `maskOf(vector)`.
  template <class MaskOf>
  FIELDSTEP_INLINE void setBits(std::uint64_t* words, MaskOf maskOf) const {
    for (std::size_t word = 0; word < SparkTile::kWords; ++word) words[word] = 0;
    for (std::size_t i = 0; i < tile_.vectors; ++i)
      words[i * kLanes / 64] |= bitsOf(maskOf(i)) << (i * kLanes % 64);
    if (tile_.rows % 64 != 0) words[tile_.rows / 64] &= (std::uint64_t{1} << tile_.rows % 64) - 1;
  }

  void runTimers() {
    const SparkJob& sparks = *job_.sparks;
    double* const own = sparks.restTimes + tile_.firstRow;
    const Real still(sparks.stillSpeed * sparks.stillSpeed);
    setBits(shared_.isDrowsy, [&](std::size_t i) {
      const Mask isSpark = radius(i) > Real(0.0);
      const Real before = tile_.vectorOf(own, i);
      const Mask isStill = both(isSpark, dot(tile_.velocity[i], tile_.velocity[i]) <= still);
      const Real after =
          choose(isStill, before + Real(job_.settings.dt), zeroWhere(isSpark, before));
      if ((i + 1) * kLanes <= tile_.rows) {
        store(own + i * kLanes, after);
      } else {
        __builtin_memcpy(own + i * kLanes, &after, tile_.rows % kLanes * sizeof(double));
      }
      return both(isStill, after >= Real(sparks.timeToSleep));
    });
  }

  const StepJob& job_;
  const StepTile& tile_;
  SparkTile shared_;
  // Of all the sparks, if they are alike. Else its filter is what all share.
  SparkSurface surface_{};
  bool isAlike_ = true;
  double surfaces_[3][kTileRows];  // If they are not.
  Real someRadii_[kTileVectors];
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
