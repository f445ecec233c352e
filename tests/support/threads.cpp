#include "support/threads.hpp"

#include <latch>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

namespace ossicle::test {

void in_threads(const Context& context, int count, const std::function<void(int)>& work) {
  std::latch ready(count);
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (int thread = 0; thread < count; ++thread) {
    threads.emplace_back([&, thread] {
      const Context::Scope use{context};
      ready.arrive_and_wait();
      try {
        work(thread);
      } catch (const std::exception& error) {
        ADD_FAILURE() << "thread " << thread << " threw: " << error.what();
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

}  // namespace ossicle::test
