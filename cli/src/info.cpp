#include <algorithm>
#include <thread>

#include <nlohmann/json.hpp>
#include <sched.h>

#include "cli/src/commands.h"
#include "cli/src/console.h"
#include "fieldstep/executor.h"
#include "fieldstep/isa.h"
#include "fieldstep/version.h"

namespace fieldstep::cli {

std::size_t usableCores() {
  cpu_set_t cores;
  const std::size_t count = sched_getaffinity(0, sizeof cores, &cores) == 0
                                ? CPU_COUNT(&cores)
                                : std::thread::hardware_concurrency();
  return std::clamp<std::size_t>(count, 1, kMaxThreads);
}

void info(bool json) {
  std::vector<std::string> isas;
  for (const Isa isa : supportedIsas()) isas.emplace_back(isaName(isa));
  const std::string active(isaName(activeIsa()));
  const std::size_t threads = usableCores();

  if (json) {
    const nlohmann::ordered_json object{
        {"version", version()}, {"isas", isas}, {"isa", active}, {"threads", threads}};
    return print(object.dump() + '\n');
  }
  std::string text = "version  " + std::string(version()) + "\nisas    ";
  for (const std::string& isa : isas) text += ' ' + isa;
  print(text + "\nisa      " + active + "\nthreads  " + std::to_string(threads) + '\n');
}

}  // namespace fieldstep::cli
