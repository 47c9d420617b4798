#pragma once

#include <cstddef>
#include <exception>
#include <string>

namespace fieldstep {

/// What one world of a batch would have thrown on its own.
struct WorldError {
  std::size_t world = 0;  ///< Its index in the batch.
  std::string message;
  std::exception_ptr exception;
};

}  // namespace fieldstep
