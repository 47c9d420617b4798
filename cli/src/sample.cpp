#include <vector>

#include "cli/src/commands.h"
#include "cli/src/console.h"
#include "fieldstep/body_table.h"
#include "fieldstep/scene.h"
#include "layouts/src/text.h"

namespace fieldstep::cli {

void sample(const SampleOptions& options) {
  constexpr std::size_t kBlockBytes = 1 << 16;
  const Scene scene = loadScene(options.scene);
  const BodyTable points = readBodyTable(options.points);
  std::vector<Vec3> forces(points.positions.size());
  scene.world.fields().sumForces(points.arrays(), options.time, forces);

  std::string text = "fx,fy,fz\n";
  for (const Vec3& force : forces) {
    detail::appendNumber(text, force.x);
    detail::appendNumber(text += ',', force.y);
    detail::appendNumber(text += ',', force.z);
    text += '\n';
    if (text.size() >= kBlockBytes) {
      print(text);
      text.clear();
    }
  }
  print(text);
}

}  // namespace fieldstep::cli
