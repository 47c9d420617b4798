#pragma once

#include <atomic>
#include <cmath>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <limits>
#include <string>
#include <vector>

#include "fieldstep/fieldstep.h"
#include "tests/support/catch.h"
#include "tests/support/scoped_isa.h"
#include "tests/support/source_path.h"

namespace fieldstep {
std::ostream& operator<<(std::ostream& out, const Vec3& vector);
}

namespace fieldstep::test {

inline constexpr double kInf = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

/// Equal only to a vector with the same bits, except that any NaN matches any other.
struct Bits {
  Vec3 value;

  friend bool operator==(const Vec3& actual, const Bits& expected);
  friend std::ostream& operator<<(std::ostream& out, const Bits& bits) { return out << bits.value; }
};

inline double length(Vec3 v) { return std::sqrt(dot(v, v)); }
inline Vec3 times(const Mat3& m, Vec3 v) { return m.x * v.x + m.y * v.y + m.z * v.z; }

/// Equal to any text that contains it.
struct Containing {
  std::string part;

  friend bool operator==(const std::string& text, const Containing& expected) {
    return text.find(expected.part) != std::string::npos;
  }
  friend std::ostream& operator<<(std::ostream& out, const Containing& expected);
};

/// The message of the Error that `call` throws. The test fails unless it throws one with `code`.
std::string refusal(const std::function<void()>& call, ErrorCode code = ErrorCode::InvalidArgument);

/// Collects warnings for the length of a scope.
class Warnings {
 public:
  Warnings();
  ~Warnings();
  Warnings(const Warnings&) = delete;
  Warnings& operator=(const Warnings&) = delete;

  std::vector<std::string> messages;

 private:
  WarningSink before_;
};

/// A host's executor: fresh threads, which take the tasks last first.
class PlainThreads final : public Executor {
 public:
  explicit PlainThreads(std::size_t threads) : threads_(threads) {}
  std::size_t threadCount() const override { return threads_; }
  void run(std::size_t count, Task task, void* context) override;

  std::atomic<std::size_t> tasksRun = 0;

 private:
  std::size_t threads_;
};

/// A folder that is removed with all it holds.
class TempFolder {
 public:
  TempFolder();
  ~TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path write(const std::string& name, const std::string& bytes) const;
  std::string read(const std::string& name) const;

 private:
  std::filesystem::path path_;
};

/// Moves a world's rows about, and changes nothing else.
void shuffleRows(World& world, std::uint64_t seed);

/// No gravity, and one substep unless told otherwise.
inline WorldSettings weightless(double dt, int substeps = 1) {
  return {.dt = dt, .substeps = substeps, .gravity = {}};
}

}  // namespace fieldstep::test
