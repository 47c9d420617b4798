#include "bindings/c/src/sigint_watch.h"

#include <csignal>

namespace fieldstep::c {
namespace {

std::atomic<bool> sawSigint = false;
const std::atomic<bool> kNeverSet = false;

#if defined(_WIN32)
bool listenForSigint() { return false; }
void stopListening() {}
#else
std::atomic<bool> isWatched = false;
struct sigaction hostsAction;

void onSigint(int number, siginfo_t* info, void* context) {
  (hostsAction.sa_flags & SA_SIGINFO) != 0 ? hostsAction.sa_sigaction(number, info, context)
                                           : hostsAction.sa_handler(number);
  sawSigint = true;  // Last, so that the host knows why by the time that the call returns.
}

bool listenForSigint() {
  if (isWatched.exchange(true)) return false;
  sawSigint = false;
  sigaction(SIGINT, nullptr, &hostsAction);
  if (hostsAction.sa_handler == SIG_DFL || hostsAction.sa_handler == SIG_IGN) {
    isWatched = false;
    return false;
  }
  struct sigaction own = hostsAction;
  own.sa_flags |= SA_SIGINFO;
  own.sa_sigaction = onSigint;
  sigaction(SIGINT, &own, nullptr);
  return true;
}

void stopListening() {
  struct sigaction latest {};
  sigaction(SIGINT, &hostsAction, &latest);
  if (latest.sa_sigaction != onSigint) sigaction(SIGINT, &latest, nullptr);  // A callback set it.
  isWatched = false;
}
#endif

}  // namespace

SigintWatch::SigintWatch() : isListening_(listenForSigint()) {}

SigintWatch::~SigintWatch() {
  if (isListening_) stopListening();
}

const std::atomic<bool>& SigintWatch::flag() const { return isListening_ ? sawSigint : kNeverSet; }

}  // namespace fieldstep::c
