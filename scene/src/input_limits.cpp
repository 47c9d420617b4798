#include "scene/src/input_limits.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>

#include <sys/resource.h>
#include <unistd.h>

#include "layouts/src/support/text.h"

namespace fieldstep::detail {
namespace {

constexpr double kNoMemoryLimit = std::numeric_limits<double>::infinity();

double physicalMemory() {
  const double pages = static_cast<double>(sysconf(_SC_PHYS_PAGES));
  return pages > 0 ? pages * static_cast<double>(sysconf(_SC_PAGESIZE)) : kNoMemoryLimit;
}

double processLimit(int resource) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return kNoMemoryLimit;
  return static_cast<double>(limit.rlim_cur);
}

/// The file may be absent, or say "max".
double limitInFile(const std::filesystem::path& path) {
  std::uint64_t bytes = 0;
  return std::ifstream(path) >> bytes ? static_cast<double>(bytes) : kNoMemoryLimit;
}

std::string describeMemory(double bytes) {
  if (bytes < 1e9) return toText(std::round(bytes / 1e6)) + " MB";
  return toText(std::round(bytes / 1e8) / 10) + " GB";
}

}  // namespace

double cgroupMemoryLimit(const std::filesystem::path& membership,
                         const std::filesystem::path& root) {
  double least = kNoMemoryLimit;
  std::ifstream lines(membership);
  for (std::string line; std::getline(lines, line);) {
    const bool isVersion2 = line.starts_with("0::");
    if (!isVersion2 && line.find(":memory:") == std::string::npos) continue;
    const char* name = isVersion2 ? "memory.max" : "memory.limit_in_bytes";
    const std::filesystem::path group = line.substr(line.find(':', line.find(':') + 1) + 1);
    std::filesystem::path folder = isVersion2 ? root : root / "memory";
    least = std::min(least, limitInFile(folder / name));
    for (const std::filesystem::path& part : group.relative_path()) {
      folder /= part;
      least = std::min(least, limitInFile(folder / name));
    }
  }
  return least;
}

std::optional<std::string> memoryShortfall(double bytes) {
  constexpr double kAlwaysFits = 1 << 20;  // Spares small inputs the system calls.
  if (bytes <= kAlwaysFits) return std::nullopt;
  static const double kOfMachine = physicalMemory();
  static const double kOfGroup = cgroupMemoryLimit("/proc/self/cgroup", "/sys/fs/cgroup");
  const auto [limit, holder] = std::min<std::pair<double, std::string_view>>(
      {{kOfMachine, "this machine has "},
       {kOfGroup, "this container or job may use "},
       {std::min(processLimit(RLIMIT_AS), processLimit(RLIMIT_DATA)), "ulimit allows "}});
  if (bytes <= limit) return std::nullopt;
  return "needs about " + describeMemory(bytes) + " of memory, but " + std::string(holder) +
         describeMemory(limit);
}

}  // namespace fieldstep::detail
