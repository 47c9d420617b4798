#include <vector>

#include "cli/src/commands.h"
#include "cli/src/console.h"
#include "fields/src/field_entries.h"
#include "fieldstep/body_table.h"
#include "fieldstep/error.h"
#include "layouts/src/support/text.h"
#include "scene/src/scene_file.h"

namespace fieldstep::cli {
namespace {

/// One batch for each run of rows that have the same groups.
void sampleGravity(const World& world, const BodyTable& points, std::vector<Vec3>& gravities) {
  const auto groupsAt = [&](std::size_t row) {
    return points.groups.empty() ? kAllGroups : points.groups[row];
  };
  const Vec3View from(points.positions);
  const MutableVec3View to(gravities);
  for (std::size_t first = 0, end = 0; first < from.size(); first = end) {
    while (end < from.size() && groupsAt(end) == groupsAt(first)) ++end;
    world.gravityAt({from.data() + 3 * first, end - first}, {to.data() + 3 * first, end - first},
                    groupsAt(first));
  }
}

}  // namespace

void sample(const SampleOptions& options) {
  constexpr std::size_t kBlockBytes = 1 << 16;
  detail::SceneFile file(options.scene);
  for (const std::string& setting : options.settings)
    file.set(detail::Setting::fromArgument(setting));
  const Scene scene = file.load().scene;
  const std::vector<std::string> names =
      detail::FieldListAccess::inside(scene.world.fields()).attributeNames();
  const BodyTable points = readBodyTable(options.points, {}, {.attributes = names});
  for (const std::string& name : names) {
    if (options.gravity || points.attributes.contains(name)) continue;
    throw Error(ErrorCode::InvalidFile, options.points + " needs a column " + detail::quote(name) +
                                            ", since a formula reads that attribute");
  }
  std::vector<Vec3> values(points.positions.size());
  if (options.gravity) {
    sampleGravity(scene.world, points, values);
  } else {
    const std::vector<AttributeArray> attributes = points.attributeArrays();
    BodyArrays bodies = points.arrays();
    bodies.attributes = attributes;
    scene.world.fields().sumForces(bodies, options.time, values);
  }

  std::string text = options.gravity ? "gx,gy,gz\n" : "fx,fy,fz\n";
  for (const Vec3& value : values) {
    detail::appendNumber(text, value.x);
    detail::appendNumber(text += ',', value.y);
    detail::appendNumber(text += ',', value.z);
    text += '\n';
    if (text.size() >= kBlockBytes) {
      print(text);
      text.clear();
    }
  }
  print(text);
}

}  // namespace fieldstep::cli
