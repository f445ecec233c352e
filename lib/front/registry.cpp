// The list of operations, and what their descriptions share.

#include <ossicle/detail/registry.hpp>

#include <algorithm>
#include <utility>

#include "support/spelling.hpp"
#include "support/text.hpp"

namespace ossicle::detail::registry {
namespace {

constinit const Registration* latest = nullptr;

}  // namespace

Registration::Registration(std::vector<Operation> (*describe)()) noexcept
    : describe_(describe), next_(std::exchange(latest, this)) {}

const std::vector<Operation>& operations() {
  static const auto* const all = [] {
    auto* const list = new std::vector<Operation>;
    for (const Registration* each = latest; each != nullptr; each = each->next_) {
      std::ranges::move(each->describe_(), std::back_inserter(*list));
    }
    std::ranges::sort(*list, {}, &Operation::name);
    return list;
  }();
  return *all;
}

const Operation& operation(std::string_view name) {
  std::vector<std::string> names;
  for (const Operation& each : operations()) {
    if (each.name == name) return each;
    names.emplace_back(each.name);
  }
  throw ArgumentError(text("unknown operation `", name, '`', did_you_mean(name, names)));
}

const Option* Operation::option(std::string_view option_name) const {
  const auto found = std::ranges::find(options, option_name, &Option::name);
  return found == options.end() ? nullptr : &*found;
}

Option associative_option() {
  return {"associative", Option::Kind::promise,
          "vouch that the function is associative on the data"};
}

Option bins_option() {
  return {.name = "bins",
          .kind = Option::Kind::count,
          .help = "the number of bins",
          .required = true,
          .typical = 256};
}

Option start_option() { return {"start", Option::Kind::value, "the start value"}; }

Option tuple_option() {
  return {"tuple", Option::Kind::flag, "each member of the result goes to a container of its own"};
}

Array Result::empty() const { return {*type, Shape::empty(std::clamp(rank, 1, 3))}; }

std::vector<Result> like_first_input(const Request& request, std::span<const Type* const> types) {
  std::vector<Result> results;
  for (const Type* type : types) results.push_back({type, request.inputs[0].rank, 0});
  return results;
}

}  // namespace ossicle::detail::registry
