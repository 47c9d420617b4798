#pragma once

// Bullet's precision sets the layout of its classes, but few of its functions' names. So parts that
// differ in it may well link, and would then corrupt memory. These throw InvalidState instead.

#include <cstddef>

namespace fieldstep::detail {

/// `scalarBytes` is the size of btScalar in the host's code.
void requireHostPrecision(std::size_t scalarBytes);

/// Checks the Bullet libraries that the program has loaded.
void requireLibraryPrecision();

}  // namespace fieldstep::detail
