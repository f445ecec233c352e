#pragma once

#include <functional>

#include <ossicle/context.hpp>

namespace ossicle::test {

/// Runs `work(0)` to `work(count - 1)` in threads that start together, each in the context.
/// An exception fails the test.
void in_threads(const Context& context, int count, const std::function<void(int)>& work);

}  // namespace ossicle::test
