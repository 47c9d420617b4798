#include "tests/soft/measures.h"

#include <algorithm>

namespace fieldstep::test {

void pinInPlace(World& world, SoftBodyHandle body, const std::vector<std::size_t>& particles) {
  for (const std::size_t index : particles) {
    const BodyHandle particle = world.particles(body)[index];
    world.pin(particle, world.position(particle));
  }
}

TriangleMesh rounded(const TriangleMesh& mesh, double radius) {
  std::vector<Vec3> vertices;
  std::vector<Triangle> triangles;
  for (const Triangle& triangle : mesh.triangles()) {
    const auto n = static_cast<std::uint32_t>(vertices.size());
    for (std::size_t corner = 0; corner < 3; ++corner) {
      const Vec3 here = mesh.vertices()[triangle[corner]];
      const Vec3 between = here + mesh.vertices()[triangle[(corner + 1) % 3]];
      for (const Vec3 point : {here, between}) vertices.push_back(point * (radius / length(point)));
    }
    triangles.insert(
        triangles.end(),
        {{n, n + 1, n + 5}, {n + 1, n + 2, n + 3}, {n + 3, n + 4, n + 5}, {n + 1, n + 3, n + 5}});
  }
  return {vertices, triangles};
}

double enclosedVolume(Vec3View points, std::span<const Triangle> triangles) {
  double volume = 0;
  for (const auto& [a, b, c] : triangles) volume += dot(points[a], cross(points[b], points[c])) / 6;
  return volume;
}

std::vector<BodyHandle> particlesOf(const World& world, SoftBodyHandle body) {
  const std::span<const BodyHandle> particles = world.particles(body);
  return {particles.begin(), particles.end()};
}

std::vector<Vec3> pointsOf(const World& world, SoftBodyHandle body) {
  std::vector<Vec3> points;
  for (const BodyHandle particle : world.particles(body))
    points.push_back(world.position(particle));
  return points;
}

Vec3 centerOf(const World& world, SoftBodyHandle body) {
  Vec3 sum;
  for (const BodyHandle particle : world.particles(body)) sum += world.position(particle);
  return sum / static_cast<double>(world.particles(body).size());
}

Vec3 meanVelocityOf(const World& world, SoftBodyHandle body) {
  Vec3 sum;
  for (const BodyHandle particle : world.particles(body)) sum += world.velocity(particle);
  return sum / static_cast<double>(world.particles(body).size());
}

double bottomOf(const World& world, SoftBodyHandle body) {
  return std::ranges::min(pointsOf(world, body), {}, &Vec3::y).y;
}

double topOf(const World& world, SoftBodyHandle body) {
  return std::ranges::max(pointsOf(world, body), {}, &Vec3::y).y;
}

double volumeOf(const World& world, SoftBodyHandle body) {
  const std::vector<Vec3> points = pointsOf(world, body);
  return enclosedVolume(points, world.softShape(body).triangles());
}

double worstStrain(const World& world, SoftBodyHandle body) {
  const SoftShape shape = world.softShape(body);
  const std::vector<Vec3> points = pointsOf(world, body);
  double worst = 0;
  for (const auto& [a, b] : shape.links()) {
    const double rest = length(shape.points()[a] - shape.points()[b]);
    worst = std::max(worst, std::abs(length(points[a] - points[b]) / rest - 1));
  }
  return worst;
}

Vec3 totalMomentum(const World& world) {
  Vec3 sum;
  for (const BodyHandle body : world.bodies()) sum += world.velocity(body) * world.body(body).mass;
  return sum;
}

Vec3 totalAngularMomentum(const World& world) {
  Vec3 sum;
  for (const BodyHandle body : world.bodies()) {
    sum += cross(world.position(body), world.velocity(body)) * world.body(body).mass;
    if (!world.isRigid(body)) continue;
    const Quat turn = world.pose(body).rotation;
    const Vec3 spin = rotate({-turn.x, -turn.y, -turn.z, turn.w}, world.angularVelocity(body));
    const Mat3 inertia = world.rigidBody(body).massProperties.inertia;
    sum += rotate(turn, times(inertia, spin));
  }
  return sum;
}

}  // namespace fieldstep::test
