#pragma once

#include "kernel/src/contacts/broad_phase.h"
#include "kernel/src/contacts/contact_batches.h"
#include "kernel/src/contacts/contact_log.h"

namespace fieldstep::detail {

/// The contacts of balls with each other. They last from one broad phase to the next.
class PairContacts {
 public:
  explicit PairContacts(std::pmr::memory_resource& memory);

  ContactBatches batches;
  ContactLog log;

  void build(const BodyArena& bodies, const SolverBodies& solverBodies,
             std::span<const MemberPair> pairs, double h, const Workers& workers);
  /// Logs the pairs that touched. The solver bodies and the pairs must still be those of `build`.
  void finish(const BodyArena& bodies, const SolverBodies& solverBodies,
              std::span<const MemberPair> pairs, double h, const Workers& workers);

 private:
  void colour(std::size_t members, std::span<const MemberPair> pairs);

  Column<std::uint64_t> takenColours_;  // By member.
  Column<std::uint8_t> colours_;
  Column<std::uint32_t> firstContacts_;  // By run of pairs.
};

}  // namespace fieldstep::detail
