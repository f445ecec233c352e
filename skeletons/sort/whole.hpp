#pragma once

#include "ir/binding.hpp"
#include "sort/plan.hpp"

namespace ossicle::skeletons::sorting {

/// Sorts all that a load hook yields. Collective.
void sort(const Job& job, const graph::Pipeline& input, std::span<Value* const> results);

/// For a call of a Sort with `count` inputs. The values among them are no parameter of a
/// comparator.
graph::Call check_sort(const std::shared_ptr<const graph::Function>& function,
                       graph::Arguments outputs, graph::Arguments arguments, std::size_t count,
                       const graph::Form& form = {});

/// The same as `graph::bind`.
graph::Call bind_sort(const std::shared_ptr<const graph::Function>& function,
                      graph::Arguments outputs, graph::Arguments arguments, std::size_t count,
                      const graph::Form& form = {});

/// Refuses a function that cannot compare. A call checks again, for what a device's macros brought
/// in.
void check_comparator(const graph::Function& function);

}  // namespace ossicle::skeletons::sorting
