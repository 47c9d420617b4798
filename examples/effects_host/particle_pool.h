#pragma once

#include <array>
#include <vector>

#include <fieldstep/host_bodies.h>

struct Vertex {
  float position[3];
  float alpha;
};

/// An engine's particles, as it might keep them: one binary32 array for each number.
struct ParticlePool {
  using Vectors = std::array<std::vector<float>, 3>;

  std::size_t size() const { return life.size(); }

  void add(fieldstep::Vec3 at, fieldstep::Vec3 moving, double ownRadius, double seconds) {
    push(position, at);
    push(velocity, moving);
    push(impulse, {});
    radius.push_back(static_cast<float>(ownRadius));
    life.push_back(static_cast<float>(seconds));
  }

  /// The last particle takes the place of each one whose time is up.
  void age(float seconds) {
    for (std::size_t row = size(); row-- != 0;) {
      if ((life[row] -= seconds) > 0) continue;
      const auto drop = [row](std::vector<float>& numbers) {
        numbers[row] = numbers.back();
        numbers.pop_back();
      };
      for (Vectors* vectors : {&position, &velocity, &impulse}) {
        for (std::vector<float>& axis : *vectors) drop(axis);
      }
      drop(radius);
      drop(life);
    }
  }

  /// Valid until the pool changes its size.
  fieldstep::HostBodies lend() {
    vertices.resize(size());
    if (size() == 0) return {};
    return {.count = size(),
            .positions = axesOf(position),
            .velocities = axesOf(velocity),
            .radii = radius.data(),
            .renderPositions = {vertices[0].position, sizeof(Vertex)}};
  }

  static fieldstep::HostArray axesOf(Vectors& vectors) {
    return {vectors[0].data(), vectors[1].data(), vectors[2].data()};
  }
  static fieldstep::Vec3 at(const Vectors& vectors, std::size_t row) {
    return {vectors[0][row], vectors[1][row], vectors[2][row]};
  }

  Vectors position;
  Vectors velocity;
  Vectors impulse;
  std::vector<float> radius;
  std::vector<float> life;       ///< Seconds left.
  std::vector<Vertex> vertices;  ///< What a renderer would draw.

 private:
  static void push(Vectors& vectors, fieldstep::Vec3 value) {
    vectors[0].push_back(static_cast<float>(value.x));
    vectors[1].push_back(static_cast<float>(value.y));
    vectors[2].push_back(static_cast<float>(value.z));
  }
};
