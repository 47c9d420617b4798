#include "layouts/src/support/suggest.h"
#include "scene/src/scene_loader.h"

namespace fieldstep::detail {

BodyHandle findNamedBody(const Section& section, std::string_view key, const Scene& scene) {
  const std::string name = section.text(key);
  const std::string start = "is " + quote(name) + ", which names ";
  const auto bodies = scene.namedBodies.find(name);
  const auto collider = scene.namedColliders.find(name);
  if (bodies != scene.namedBodies.end()) {
    if (collider != scene.namedColliders.end()) {
      section.fail(key, start + "both a body and a collider; rename one");
    }
    if (bodies->second.size() == 1) return bodies->second.front();
    section.fail(key, start + std::to_string(bodies->second.size()) +
                          " bodies; give the one that is meant a [[bodies]] table of its own");
  }
  if (collider != scene.namedColliders.end()) return collider->second;
  if (scene.namedSoftBodies.contains(name)) {
    section.fail(key, start + "a soft body; it must name a collider or one of the [[bodies]]");
  }

  Keys known;
  for (const auto& entry : scene.namedBodies) {
    if (entry.second.size() == 1) known.push_back(entry.first);
  }
  for (const auto& entry : scene.namedColliders) known.push_back(entry.first);
  section.fail(key, start + "no body or collider" +
                        (known.empty() ? "; give one that name" : suggest(name, known)));
}

}  // namespace fieldstep::detail
