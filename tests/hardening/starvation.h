#pragma once

// Runs a script of calls again and again, and fails another of its allocations each time.

#include <functional>
#include <optional>

#include "tests/hardening/saved_state.h"
#include "tests/support/allocations.h"
#include "tests/support/support.h"

namespace fieldstep::test {

enum class Shortage {
  Once,        ///< One call of operator new fails.
  Lasting,     ///< So do all the later ones, until the library returns.
  ArenasOnly,  ///< The world's memory resource runs out.
};

/// One run of a script. A call that runs out of memory is checked, and then made again, so every
/// run goes through the states of the first, in which nothing fails.
template <class AnyWorld>
class Starvation {
 public:
  using Script = std::function<void(Starvation&)>;

  /// Returns how many calls threw.
  static std::size_t failEachAllocation(Shortage shortage, const Script& script) {
    const Warnings quiet;
    std::vector<SavedState> states;
    Starvation reference(shortage, states, std::nullopt);
    script(reference);

    std::size_t threw = 0;
    for (std::size_t granted = 0;; ++granted) {
      Starvation run(shortage, states, granted);
      try {
        script(run);
        expect(run.arenas.bytesInUse == 0, "the arenas are freed");
      } catch (const std::exception& error) {
        FAIL_CHECK("allocation " << granted << ", in " << run.starved_ << ": " << error.what());
      }
      if (run.granted_) return threw;
      threw += run.threw_ ? 1 : 0;
    }
  }

  CountingMemory arenas;
  /// Whether a call may get by without memory by waking sleepers, which gives another hash.
  bool mayGetBy = false;

  void watch(AnyWorld& world) {
    world_ = &world;
    compare();
  }

  /// If it throws, nothing may have changed.
  void edit(const char* name, const std::function<void()>& call) {
    if (throws(name, call)) {
      expect(savedState(*world_) == states_[turn_ - 1], "a failed edit changes nothing");
      if (shortage_ == Shortage::Lasting) stepAndGoBack();
      call();
    }
    compare();
  }

  /// If it throws, the world must be whole: it steps on as a copy of it does.
  void step(const char* name, const std::function<void()>& call) {
    if (throws(name, call)) {
      const SavedState broken = savedState(*world_);
      call();
      const std::uint64_t next = world_->stateHash();
      restoreState(*world_, broken);
      call();
      expect(world_->stateHash() == next, "a failed step leaves nothing but what a snapshot holds");
      restoreState(*world_, states_[turn_ - 1]);
      call();
    }
    compare();
  }

 private:
  Starvation(Shortage shortage, std::vector<SavedState>& states, std::optional<std::size_t> granted)
      : shortage_(shortage), states_(states), granted_(granted), isReference_(!granted) {}

  bool throws(const char* name, const std::function<void()>& call) {
    if (!granted_) {
      call();
      return false;
    }
    const bool inArenas = shortage_ == Shortage::ArenasOnly;
    const std::size_t before = allocationCount();
    if (inArenas) arenas.allocationsLeft = *granted_;
    try {
      std::optional<HeapLimit> limit;
      if (!inArenas) limit.emplace(*granted_, shortage_ == Shortage::Once);
      call();
    } catch (const std::bad_alloc&) {
      threw_ = true;
    }
    const std::size_t asked = inArenas ? *granted_ - arenas.allocationsLeft + arenas.refusals
                                       : allocationCount() - before;
    arenas.allocationsLeft = SIZE_MAX;
    if (asked <= *granted_) {
      *granted_ -= asked;
      return false;
    }
    granted_.reset();
    starved_ = name;
    gotBy_ = !threw_;
    return threw_;
  }

  /// Making the call again could mend what the failure broke, so this comes first.
  void stepAndGoBack() {
    if constexpr (std::is_same_v<AnyWorld, PhysicsWorld>) {
      world_->step(0.01);
    } else {
      world_->step();
    }
    restoreState(*world_, states_[turn_ - 1]);
  }

  void compare() {
    if (isReference_) states_.push_back(savedState(*world_));
    const SavedState& expected = states_[turn_++];
    if (std::exchange(gotBy_, false) && mayGetBy) restoreState(*world_, expected);
    expect(world_->stateHash() == expected.hash, "the run goes on as if nothing had failed");
  }

  Shortage shortage_;
  std::vector<SavedState>& states_;
  std::optional<std::size_t> granted_;  ///< Until the allocation has failed.
  bool isReference_;
  AnyWorld* world_ = nullptr;
  std::size_t turn_ = 0;
  const char* starved_ = "no call";
  bool threw_ = false;
  bool gotBy_ = false;
};

}  // namespace fieldstep::test
