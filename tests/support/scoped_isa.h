#pragma once

#include "fieldstep/isa.h"

namespace fieldstep {

/// Forces an instruction set for the length of a scope.
class ScopedIsa {
 public:
  explicit ScopedIsa(Isa isa) : before_(activeIsa()) { setIsa(isa); }
  ~ScopedIsa() { setIsa(before_); }
  ScopedIsa(const ScopedIsa&) = delete;
  ScopedIsa& operator=(const ScopedIsa&) = delete;

 private:
  Isa before_;
};

}  // namespace fieldstep
