#include "tests/contacts/support.h"

#include <algorithm>
#include <ostream>

namespace fieldstep::test {

bool operator==(double actual, const Near<double>& expected) {
  return std::abs(actual - expected.value) <= expected.tolerance;
}

bool operator==(Vec3 actual, const Near<Vec3>& expected) {
  return length(actual - expected.value) <= expected.tolerance;
}

std::ostream& operator<<(std::ostream& out, const Near<double>& expected) {
  return out << expected.value << " +- " << expected.tolerance;
}

std::ostream& operator<<(std::ostream& out, const Near<Vec3>& expected) {
  return out << expected.value << " +- " << expected.tolerance;
}

std::vector<ContactEvent> eventsOf(const World& world) {
  std::vector<ContactEvent> events;
  world.contactEvents(events);
  return events;
}

double worstOverlap(const World& world, const std::vector<BodyHandle>& balls) {
  std::vector<BodyDef> earlier;
  double worst = 0;
  for (const BodyHandle handle : balls) {
    const BodyDef ball = world.body(handle);
    for (const BodyDef& other : earlier) {
      worst = std::max(worst, ball.radius + other.radius - length(ball.position - other.position));
    }
    earlier.push_back(ball);
  }
  return worst;
}

double topSpeed(const World& world, const std::vector<BodyHandle>& bodies) {
  double top = 0;
  for (const BodyHandle body : bodies) top = std::max(top, length(world.velocity(body)));
  return top;
}

std::size_t sleeperCount(const World& world) {
  const std::vector<BodyHandle> bodies = world.bodies();
  return std::count_if(bodies.begin(), bodies.end(),
                       [&](BodyHandle body) { return world.isSleeping(body); });
}

}  // namespace fieldstep::test
