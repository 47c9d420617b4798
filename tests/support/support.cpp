#include "tests/support/support.h"

#include <bit>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <thread>

#include "kernel/src/state/world_state.h"
#include "layouts/src/support/text.h"
#include "tests/support/random_scene.h"

namespace fieldstep {

std::ostream& operator<<(std::ostream& out, const Vec3& vector) {
  return out << detail::toText(vector);
}

namespace test {

bool operator==(const Vec3& actual, const Bits& expected) {
  const auto same = [](double a, double b) {
    return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b) ||
           (std::isnan(a) && std::isnan(b));
  };
  const Vec3 value = expected.value;
  return same(actual.x, value.x) && same(actual.y, value.y) && same(actual.z, value.z);
}

std::ostream& operator<<(std::ostream& out, const Containing& expected) {
  return out << "text containing \"" << expected.part << '"';
}

std::string refusal(const std::function<void()>& call, ErrorCode code) {
  try {
    call();
  } catch (const Error& error) {
    INFO(error.what());
    CHECK(error.code() == code);
    return error.what();
  }
  FAIL_CHECK("the call was not refused");
  return {};
}

Warnings::Warnings()
    : before_(setWarningSink([this](std::string_view text) { messages.emplace_back(text); })) {}

Warnings::~Warnings() { setWarningSink(before_); }

void PlainThreads::run(std::size_t count, Task task, void* context) {
  std::atomic<std::size_t> taken = 0;
  std::vector<std::jthread> threads(threads_);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (std::size_t i = taken++; i < count; i = taken++) task(context, count - 1 - i);
    });
  }
  tasksRun += count;
}

void shuffleRows(World& world, std::uint64_t seed) {
  detail::BodyArena& arena = detail::WorldAccess::edit(world).bodies;
  Random random(seed);
  for (std::size_t swaps = arena.awakeCount(); swaps > 0; --swaps) {
    const std::size_t row = random.below(arena.awakeCount());
    if (arena.isRigid(row)) {
      arena.setMode(row, BodyType::Static, false);
      arena.setMode(arena.awakeCount(), BodyType::Dynamic, false);
    } else {
      arena.setAwake(row, false);
      arena.setAwake(arena.awakeCount(), true);
    }
  }
  REQUIRE_FALSE(arena.inIdOrder());
}

TempFolder::TempFolder() {
  std::string name = std::filesystem::temp_directory_path() / "fieldstep-XXXXXX";
  REQUIRE(mkdtemp(name.data()) != nullptr);
  path_ = name;
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path TempFolder::write(const std::string& name, const std::string& bytes) const {
  std::filesystem::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << bytes;
  return path_ / name;
}

std::string TempFolder::read(const std::string& name) const {
  std::ostringstream bytes;
  bytes << std::ifstream(path_ / name, std::ios::binary).rdbuf();
  return bytes.str();
}

}  // namespace test
}  // namespace fieldstep
