#include <charconv>

#include "layouts/src/support/suggest.h"
#include "scene/src/scene_loader.h"

namespace fieldstep::detail {
namespace {

/// The body that a name such as "links[3]" picks, if it has that form and there is such a table.
std::optional<BodyHandle> findIndexedBody(const Section& section, std::string_view key,
                                          const std::string& name, const Scene& scene) {
  const std::size_t bracket = name.rfind('[');
  const auto table = scene.namedBodies.find(name.substr(0, bracket));
  if (!name.ends_with(']') || table == scene.namedBodies.end()) return {};
  std::size_t index = 0;
  const auto [end, error] = std::from_chars(&name[bracket + 1], &name.back(), index);
  if (error == std::errc{} && end == &name.back() && index < table->second.size())
    return table->second[index];
  section.fail(key, "is " + quote(name) + ", but the " + std::to_string(table->second.size()) +
                        " bodies of " + quote(table->first) + " are counted from 0");
}

}  // namespace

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
    section.fail(key, start + std::to_string(bodies->second.size()) + " bodies; pick one, as in " +
                          quote(name + "[0]"));
  }
  if (collider != scene.namedColliders.end()) return collider->second;
  if (scene.namedSoftBodies.contains(name)) {
    section.fail(key, start + "a soft body; it must name a collider or one of the [[bodies]]");
  }
  if (const auto body = findIndexedBody(section, key, name, scene)) return *body;

  std::vector<std::string> ofBodies;
  for (const auto& [table, members] : scene.namedBodies) {
    if (!members.empty()) ofBodies.push_back(members.size() == 1 ? table : table + "[0]");
  }
  Keys known(ofBodies.begin(), ofBodies.end());
  for (const auto& entry : scene.namedColliders) known.push_back(entry.first);
  section.fail(key, start + "no body or collider" +
                        (known.empty() ? "; give one that name" : suggest(name, known)));
}

}  // namespace fieldstep::detail
