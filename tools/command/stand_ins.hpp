#pragma once

#include <deque>
#include <memory>

#include <ossicle/detail/argument.hpp>
#include <ossicle/detail/inspect.hpp>

namespace ossicle::command {

/// Makes and keeps arguments that have the right types and no meaningful contents, for a Rehearsal.
class StandIns {
 public:
  detail::Array& container(const detail::Type& type, detail::Shape shape);
  /// A container, or `indices(...)` for a parameter that is declared as a position.
  detail::Argument input(const detail::FunctionInfo::Parameter& parameter, detail::Shape shape);
  /// A new container for a result.
  detail::Argument output(const detail::Type& type, int rank);
  detail::Argument extra(const detail::FunctionInfo::Parameter& parameter);
  const void* zero(const detail::Type& type);
  /// A copy that lasts as long as the arguments.
  const detail::Type& kept(const detail::Type& type) { return types_.emplace_back(type); }

 private:
  template <class T>
  T& keep(T value) {
    const auto owner = std::make_shared<T>(std::move(value));
    others_.push_back(owner);
    return *owner;
  }
  detail::Argument image(const detail::FunctionInfo::Parameter& parameter);

  std::deque<detail::Type> types_;
  std::vector<std::shared_ptr<void>> others_;
  std::deque<detail::Array> arrays_;
};

}  // namespace ossicle::command
