#pragma once

// Long random sequences of calls. A Subject has a `world`, a model of what that should hold,
// `checkModel()` to compare them, and `reload()` to replace the world by what its snapshot gives.

#include <optional>
#include <span>

#include "tests/hardening/arguments.h"
#include "tests/hardening/saved_state.h"
#include "tests/support/allocations.h"
#include "tests/support/support.h"

namespace fieldstep::test {

enum class CallKind {
  Refusable,
  NeverRefused,
  Step,  ///< Refusable too, but may be left half done if memory runs out.
};

template <class Subject>
struct Call {
  const char* name;
  /// Calls the world, and then tells the model.
  void (*make)(Subject&, Arguments&);
  std::size_t weight = 1;
  CallKind kind = CallKind::Refusable;
};

/// Two subjects go side by side. The first gets every call. Its twin gets only those that were
/// accepted, and is often reloaded, so they part if anything outside a snapshot affects a result.
template <class Subject>
class CallSequences {
 public:
  explicit CallSequences(std::span<const Call<Subject>> calls)
      : calls_(calls), tallies_(calls.size()) {
    for (std::size_t i = 0; i < calls.size(); ++i) lots_.insert(lots_.end(), calls[i].weight, i);
  }

  /// Of every four seeds, one has extreme numbers, and in another memory keeps running out.
  void run(std::uint64_t firstSeed, std::uint64_t seeds, std::size_t length) {
    const Warnings quiet;
    for (std::uint64_t seed = firstSeed; seed < firstSeed + seeds; ++seed) runOne(seed, length);
    for (std::size_t i = 0; i < calls_.size(); ++i) {
      INFO(calls_[i].name);
      CHECK(tallies_[i].accepted > 0);
      CHECK((tallies_[i].refused == 0) == (calls_[i].kind == CallKind::NeverRefused));
    }
    CHECK(starvedCalls_ > 0);
  }

 private:
  enum class Outcome { Accepted, Refused, OutOfMemory };

  struct Tally {
    std::size_t accepted = 0;
    std::size_t refused = 0;
  };

  struct Sequence {
    Sequence(std::uint64_t seed, std::size_t kinds)
        : random(seed),
          first(seed),
          twin(seed),
          state(savedState(first.world)),
          mostDrawn(kinds, 1),
          extreme(seed % 4 == 2),
          starved(seed % 4 == 3) {}

    Random random;
    Subject first;
    Subject twin;
    SavedState state;
    std::vector<std::size_t> mostDrawn;  ///< By each kind of call.
    bool extreme;
    bool starved;
  };

  void runOne(std::uint64_t seed, std::size_t length) {
    Sequence sequence(seed, calls_.size());
    for (std::size_t turn = 0; turn < length; ++turn) {
      const std::size_t index = lots_[sequence.random.below(lots_.size())];
      try {
        takeTurn(sequence, index);
      } catch (const std::exception& error) {
        FAIL_CHECK("seed " << seed << ", call " << turn << ", " << calls_[index].name << ": "
                           << error.what());
        return;
      }
    }
  }

  static Outcome attempt(const Call<Subject>& call, Subject& subject, Arguments& arguments,
                         std::optional<std::size_t> granted) {
    try {
      std::optional<HeapLimit> limit;
      if (granted) limit.emplace(*granted, *granted % 2 == 1);
      call.make(subject, arguments);
    } catch (const Error& error) {
      if (!arguments.mayBeRefused() && error.code() != ErrorCode::UnsupportedContact) throw;
      return Outcome::Refused;
    } catch (const std::bad_alloc&) {
      if (!granted) throw;
      return Outcome::OutOfMemory;
    }
    expect(!arguments.mustBeRefused(), "a bad call is refused");
    return Outcome::Accepted;
  }

  void takeTurn(Sequence& sequence, std::size_t index) {
    auto& [random, first, twin, state, mostDrawn, extreme, starved] = sequence;
    const Call<Subject>& call = calls_[index];
    Arguments arguments(random.below(UINT64_MAX), random.below(4 * mostDrawn[index]), extreme);
    Arguments same = arguments;
    std::optional<std::size_t> granted;
    if (starved && random.oneIn(2)) granted = random.below(std::size_t{1} << random.below(6));

    const std::size_t allocations = allocationCount();
    const Outcome outcome = attempt(call, first, arguments, granted);
    const bool ranOut = granted && allocationCount() - allocations > *granted;
    mostDrawn[index] = std::max(mostDrawn[index], arguments.drawn());
    tallies_[index].accepted += outcome == Outcome::Accepted ? 1 : 0;
    tallies_[index].refused += outcome == Outcome::Refused ? 1 : 0;
    starvedCalls_ += outcome == Outcome::OutOfMemory ? 1 : 0;

    if (outcome == Outcome::Accepted) {
      state = savedState(first.world);
      if (random.oneIn(16)) twin.reload();
      call.make(twin, same);
      if (ranOut) restoreState(twin.world, state);  // It got by, perhaps by waking every sleeper.
      expect(twin.world.stateHash() == state.hash, "the twin goes on the same");
    } else {
      if (outcome == Outcome::OutOfMemory && call.kind == CallKind::Step) {
        if (random.oneIn(2)) first.reload();
        restoreState(first.world, state);
      }
      const SavedState after = savedState(first.world);
      expect(after.hash == state.hash, "a call that throws keeps the hash");
      expect(after.bytes == state.bytes, "a call that throws keeps the snapshot");
    }
    first.checkModel();
  }

  std::span<const Call<Subject>> calls_;
  std::vector<Tally> tallies_;
  std::vector<std::size_t> lots_;  ///< Each call's index, as often as its weight.
  std::size_t starvedCalls_ = 0;
};

}  // namespace fieldstep::test
