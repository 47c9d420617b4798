#include <nlohmann/json.hpp>

#include "cli/src/commands.h"
#include "cli/src/console.h"
#include "fieldstep/executor.h"
#include "fieldstep/isa.h"
#include "fieldstep/version.h"

namespace fieldstep::cli {

void info(bool json) {
  std::vector<std::string> isas;
  for (const Isa isa : supportedIsas()) isas.emplace_back(isaName(isa));
  const std::string active(isaName(activeIsa()));
  const std::size_t threads = defaultExecutor()->threadCount();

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
