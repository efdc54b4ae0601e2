#include "analyzer/judge/parallel.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

namespace scriptlint::judging {
namespace {

// Together with what malloc reserves for each thread, these fit in 2 GB of address space.
constexpr size_t stack_size = size_t{32} << 20;
constexpr size_t most_threads = 12;

struct Queue {
  size_t count;
  const std::function<void(size_t)>& work;
  std::atomic<size_t> next = 0;
};

void* drain(void* argument) {
  Queue& queue = *static_cast<Queue*>(argument);
  for (size_t index = queue.next++; index < queue.count; index = queue.next++) queue.work(index);
  return nullptr;
}

}  // namespace

void for_each_index(size_t count, unsigned threads, const std::function<void(size_t)>& work) {
  Queue queue{count, work};
  const size_t wanted = threads != 0 ? threads : std::max(1U, std::thread::hardware_concurrency());

  // `std::thread` has no way to ask for a stack size.
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_size);
  std::vector<pthread_t> workers;
  for (pthread_t worker{}; workers.size() < std::min({wanted, most_threads, count}) &&
                           pthread_create(&worker, &attributes, drain, &queue) == 0;) {
    workers.push_back(worker);
  }
  pthread_attr_destroy(&attributes);

  if (workers.empty()) drain(&queue);
  for (const pthread_t worker : workers) pthread_join(worker, nullptr);
}

}  // namespace scriptlint::judging
