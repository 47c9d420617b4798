#if defined(FIELDSTEP_WITH_TBB)
#include <tbb/global_control.h>
#endif

#include "kernel/src/threads/thread_executor.h"
#include "tests/support/support.h"

namespace fieldstep::test {

TEST_CASE("an executor runs each task once, for callers on several threads") {
  const auto executor = GENERATE(
      makeExecutor(3), std::shared_ptr<Executor>(std::make_shared<detail::ThreadExecutor>(3)));
  REQUIRE(executor->threadCount() == 3);
  std::atomic<int> wrongRounds = 0;
  const auto call = [&] {
    for (std::size_t count = 0; count < 300; ++count) {
      std::vector<int> runs(count);
      executor->run(
          count, [](void* context, std::size_t i) noexcept { ++static_cast<int*>(context)[i]; },
          runs.data());
      wrongRounds += runs == std::vector<int>(count, 1) ? 0 : 1;
    }
  };
  std::thread other(call);
  call();
  other.join();
  CHECK(wrongRounds == 0);
}

#if defined(FIELDSTEP_WITH_TBB)
TEST_CASE("an executor leaves the host's limit for TBB as it is") {
  using Control = tbb::global_control;
  const std::size_t limit = GENERATE(2, 16, 200);
  const std::size_t threads = GENERATE(2, 3, 100, kMaxThreads);
  const Control hosts(Control::max_allowed_parallelism, limit);
  const auto executor = makeExecutor(threads);
  CHECK(executor->threadCount() == threads);
  CHECK(Control::active_value(Control::max_allowed_parallelism) == limit);
}
#endif

TEST_CASE("threads run tasks side by side, even if they outnumber the cores") {
  const auto executor = GENERATE(
      makeExecutor(4), std::shared_ptr<Executor>(std::make_shared<detail::ThreadExecutor>(4)));
  std::atomic<int> arrived = 0;
  // No task ends until all four have begun.
  executor->run(
      4,
      [](void* context, std::size_t) noexcept {
        auto& count = *static_cast<std::atomic<int>*>(context);
        for (++count; count < 4;) std::this_thread::yield();
      },
      &arrived);
  CHECK(arrived == 4);
}

}  // namespace fieldstep::test
