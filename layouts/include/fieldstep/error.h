#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace fieldstep {

enum class ErrorCode {
  InvalidArgument = 1,  ///< A value breaks a rule.
  StaleHandle,          ///< The handle is null, or its object was removed.
  InvalidState,         ///< The call is not allowed at this moment.
  UnsupportedIsa,       ///< The instruction set is unknown, or this CPU lacks it.
  NonFiniteState,       ///< A body's position or velocity overflowed or became NaN.
  InvalidFile,          ///< A file's contents are malformed.
  FileAccess,           ///< A file cannot be read or written.
  InvalidSnapshot,      ///< A snapshot is empty, damaged or too new, or does not suit this world.
  InvalidSceneGraph,    ///< A node lacks what the call needs, or its body is in the wrong space.
  OutOfRange,           ///< A result does not fit the form that was asked for.
  UnsupportedContact,   ///< Two colliders could meet, but the solver cannot collide them.
  StepTooLong,          ///< A body needs more substeps than any step may take.
};

/// What every refused call throws. A refused call has changed nothing.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message);

  ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

/// Receives warnings one at a time, possibly on a worker thread.
using WarningSink = std::function<void(std::string_view message)>;

/// Replaces the process's sink and returns the old one. An empty sink means standard error.
WarningSink setWarningSink(WarningSink sink);

}  // namespace fieldstep
