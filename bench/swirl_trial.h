#pragma once

#include "bench/contest.h"
#include "fieldstep/vec3.h"

namespace fieldstep::bench {

/// The steps of one `advance`, and of the run whose result is checked.
inline constexpr int kLongCall = 64;

/// Where the swirl's bodies start, at rest.
inline Doubles swirlStart(std::size_t count) { return scatter(count, 50, 1); }

/// Their spins in rad/s, where they are rigid.
inline Doubles swirlSpins(std::size_t count) { return scatter(count, 3, 2); }

inline constexpr double kSphereRadius = 0.01;
inline constexpr Vec3 kBoxHalfExtents{0.1, 0.2, 0.3};

/// A contender that steps bodies.
class SwirlTrial : public Trial {
 public:
  SwirlTrial(std::size_t bodies, int steps) : count(bodies), stepsPerCall(steps) {}

  double run() final {
    call();
    return static_cast<double>(count) * stepsPerCall;
  }

  std::vector<double> answer() override {
    for (int done = 0; done < kLongCall; done += stepsPerCall) call();
    std::vector<double> numbers;
    for (std::size_t body = count - 1; body < count; body -= count / 997) {
      const Vec3 p = position(body);
      numbers.insert(numbers.end(), {p.x, p.y, p.z});
    }
    return numbers;
  }

 protected:
  virtual void call() = 0;
  virtual Vec3 position(std::size_t body) const = 0;

  const std::size_t count;
  const int stepsPerCall;
};

enum class BulletBodies { StillSpheres, SpinningSpheres, TumblingBoxes };

std::unique_ptr<Trial> makeBulletSwirl(std::size_t count, BulletBodies bodies);

}  // namespace fieldstep::bench
