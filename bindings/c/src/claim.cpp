#include "bindings/c/src/claim.h"

namespace fieldstep::c {

Claim::Claim(Usage* usage, Access access) : usage_(usage), access_(access) {
  if (usage == nullptr) return;
  int readers = usage->readers_.load(std::memory_order_relaxed);
  while (isExclusive() ? readers == 0 : readers != Usage::kChanging) {
    const int claimed = isExclusive() ? Usage::kChanging : readers + 1;
    if (!usage->readers_.compare_exchange_weak(readers, claimed)) continue;
    if (access == Access::Step) {
      usage->steppingThread_.store(std::this_thread::get_id(), std::memory_order_relaxed);
    }
    return;
  }
  if (access == Access::Read && usage->steppingThread_ == std::this_thread::get_id()) {
    usage_ = nullptr;
    return;
  }
  throw Error(ErrorCode::InvalidState,
              std::string("the ") + nounOf(usage->kind_) +
                  " is in use: by another thread, or by the call that is running this callback");
}

Claim::~Claim() {
  if (usage_ == nullptr) return;
  if (isExclusive()) {
    usage_->steppingThread_.store({}, std::memory_order_relaxed);
    usage_->readers_.store(0, std::memory_order_release);
  } else {
    --usage_->readers_;
  }
}

}  // namespace fieldstep::c
