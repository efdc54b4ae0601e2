#include "analyzer/judge/parallel.h"

#include <algorithm>
#include <atomic>
#include <thread>

#include "analyzer/source/platform.h"

namespace scriptlint::judging {
namespace {

// Together with what malloc reserves for each thread, these fit in 2 GB of address space.
constexpr size_t stack_size = size_t{32} << 20;
constexpr size_t most_threads = 12;

}  // namespace

void for_each_index(size_t count, unsigned threads, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  const auto drain = [&] {
    for (size_t index = next++; index < count; index = next++) work(index);
  };
  const size_t wanted = threads != 0 ? threads : std::max(1U, std::thread::hardware_concurrency());
  // `std::thread` has no way to ask for a stack size.
  if (!platform::run_on_threads(std::min({wanted, most_threads, count}), stack_size, drain))
    drain();
}

}  // namespace scriptlint::judging
