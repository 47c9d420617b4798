#pragma once

#include <memory_resource>

namespace fieldstep {

/// Where arenas get their memory unless a world is given another resource: aligned operator new,
/// with large blocks on huge pages where the system offers them.
std::pmr::memory_resource& defaultArenaMemory();

}  // namespace fieldstep
