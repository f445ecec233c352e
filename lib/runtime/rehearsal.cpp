#include <ossicle/detail/rehearsal.hpp>

#include <utility>

#include "runtime/process.hpp"

namespace ossicle::detail {
namespace {

Rehearsal* innermost = nullptr;

}  // namespace

Rehearsal::Rehearsal() {
  const runtime::Lock lock;
  outer_ = std::exchange(innermost, this);
}

Rehearsal::~Rehearsal() {
  const runtime::Lock lock;
  innermost = outer_;
}

Rehearsal* Rehearsal::current() { return innermost; }

}  // namespace ossicle::detail
