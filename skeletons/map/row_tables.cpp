#include "map/row_tables.hpp"

#include <ossicle/detail/viewing.hpp>

#include "schedule/submit.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Argument;

/// Under a block distribution, a device sees only its own part of an extra argument.
bool has_a_row_each(const Argument& table, const graph::Shape& shape) {
  return table.kind == Argument::Kind::container && !table.array->is_slice() &&
         !(table.placement->chosen &&
           table.placement->distribution.kind() == Distribution::Kind::block) &&
         *table.shape == graph::Shape{.columns = shape.rows};
}

}  // namespace

std::optional<Restated> with_row_views(const std::shared_ptr<const graph::Function>& function,
                                       graph::Arguments outputs, graph::Arguments arguments) {
  const graph::Module& module = function->common();
  const std::size_t inputs = function->signature().inputs.size();
  if (!module.row_tables || module.row_tables->position >= inputs) return std::nullopt;
  const auto& [position, tables, text] = *module.row_tables;
  const graph::Shape& shape = *arguments[position].shape;
  if (arguments[position].kind != Argument::Kind::indices || shape.rank != 2 || shape.size() == 0 ||
      shape.rows > INT32_MAX - rewriter::Premise::margin) {
    return std::nullopt;
  }

  SmallVector<const Argument*> found;
  SmallVector<const Type*> types;
  for (const std::size_t k : tables) {
    const bool is_in_place = k < arguments.size() && arguments[k].name.data() == nullptr;
    const auto table =
        is_in_place ? arguments.begin() + static_cast<std::ptrdiff_t>(k)
                    : std::ranges::find(arguments, module.parameters[k].name, &Argument::name);
    if (table == arguments.end() || !has_a_row_each(*table, shape)) return std::nullopt;
    found.push_back(&*table);
    types.push_back(table->type);
  }
  graph::check_call(function, outputs, arguments, inputs);
  Restated call{function->with_rows_as_inputs({types.data(), types.size()}), {}};
  if (!call.function) return std::nullopt;
  for (const Argument& argument : arguments) {
    if (std::ranges::count(found, &argument) == 0) call.arguments.push_back(argument);
    if (&argument != &arguments[position]) continue;
    for (const Argument* table : found) {
      call.arguments.push_back(
          detail::Viewing(*table->array, true).per_row(shape.columns).as_input());
    }
  }
  return call;
}

}  // namespace ossicle::skeletons
