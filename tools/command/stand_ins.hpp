#pragma once

#include <memory>

#include <ossicle/detail/registry.hpp>

namespace ossicle::command {

/// Makes and keeps arguments that have the right types and no meaningful contents, for a Rehearsal.
class StandIns {
 public:
  detail::Array& container(const detail::Type& type, detail::Shape shape);
  /// A container, or `indices(...)` for a parameter that is declared as a position.
  detail::Argument input(const detail::FunctionInfo::Parameter& parameter, detail::Shape shape);
  detail::Argument extra(const detail::FunctionInfo::Parameter& parameter);

  template <class T>
  T& keep(T value) {
    const auto owner = std::make_shared<T>(std::move(value));
    kept_.push_back(owner);
    return *owner;
  }

 private:
  detail::Argument image(const detail::FunctionInfo::Parameter& parameter);

  std::vector<std::shared_ptr<void>> kept_;
};

}  // namespace ossicle::command
