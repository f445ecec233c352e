// Ready-made operations on each element.

#include "ready/each.hpp"

#include <algorithm>
#include <numeric>

#include <ossicle/context.hpp>
#include <ossicle/scalar.hpp>

#include "runtime/device.hpp"
#include "support/small_vector.hpp"

namespace ossicle::skeletons {
namespace {

using detail::Argument;
using detail::Arguments;
using detail::ready::Call;
using detail::ready::stored_as;
using Kind = Slot::Kind;

/// A Map takes its inputs first.
class Mapping final : public Call {
 public:
  Mapping(std::string_view name, std::span<const Slot> operands, Numeric result)
      : inputs_(std::ranges::min(operands, {}, &Slot::kind).kind),
        order_(order_of(operands)),
        map_(operands.size() == 1 ? "Map" : "Zip", source_for(name, operands, order_, result),
             signature_of(operands, result), MapOptions{}) {
    for (const Slot& slot : operands) types_.push_back(&stored_as(slot.given));
  }

  void run(const Argument& output, Arguments operands) const override {
    SmallVector<Argument, 3> arguments;
    for (const std::size_t k : order_) {
      Argument& argument = arguments.emplace_back(operands[k]);
      if (inputs_ == Kind::scalar && argument.array != nullptr)
        argument = detail::reading(*argument.array);
      argument.type = types_[k];
    }
    const Arguments all(arguments.data(), arguments.size());
    inputs_ == Kind::scalar ? run_on_scalars(map_, output, all) : map_.run({&output, 1}, all);
  }

 private:
  static std::vector<std::size_t> order_of(std::span<const Slot> operands) {
    std::vector<std::size_t> order(operands.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t k) { return std::pair(operands[k].kind, k); });
    return order;
  }

  detail::Signature signature_of(std::span<const Slot> operands, Numeric result) const {
    detail::Signature signature{{&stored_as(result)}, false, {}};
    for (const Slot& slot : operands) {
      if (slot.kind == inputs_) signature.inputs.push_back(&stored_as(slot.given));
    }
    return signature;
  }

  Kind inputs_;
  std::vector<std::size_t> order_;
  AnyMap map_;
  std::vector<const Type*> types_;
};

/// What Scalars can do themselves needs no launch.
class ScalarArithmetic final : public Call {
 public:
  static std::optional<detail::Operation> find(std::string_view name,
                                               std::span<const Slot> operands, Numeric result) {
    const auto suits = [&](const Slot& slot) {
      return slot.kind != Kind::elements && slot.given == result && slot.used == result;
    };
    if (result.is_complex || stored_as(result).size < sizeof(int) ||
        !std::ranges::all_of(operands, suits)) {
      return std::nullopt;
    }
    using enum detail::Operation;
    for (const auto& [own, operation] : {std::pair{"add", add},
                                         {"subtract", subtract},
                                         {"multiply", multiply},
                                         {"divide", divide},
                                         {"negative", negate},
                                         {"sqrt", root}}) {
      if (name == own) return operation;
    }
    return std::nullopt;
  }

  ScalarArithmetic(detail::Operation operation, const Type& type)
      : operation_(operation), type_(type) {}

  void run(const Argument& output, Arguments operands) const override {
    std::array<detail::ScalarOperand, 2> both;
    for (std::size_t k = 0; k < operands.size(); ++k)
      both.at(k) = {&type_, operands[k].array, operands[k].value};
    *output.target = detail::calculate(operation_, type_, both[0], both[1]);
  }

 private:
  detail::Operation operation_;
  const Type& type_;
};

}  // namespace

void run_on_scalars(const AnyMap& map, const Argument& output, Arguments arguments) {
  const runtime::Lock lock;
  const runtime::DeviceSet::Apart apart(*devices_of(Context::current()));
  map.run({&output, 1}, arguments);
}

detail::Array result_of(const Call& call, Numeric result, int rank,
                        std::initializer_list<Argument> operands) {
  detail::Array made(stored_as(result), detail::Shape::empty(rank));
  call.run(detail::writing(made, true), {operands.begin(), operands.size()});
  return made;
}

}  // namespace ossicle::skeletons

namespace ossicle::detail::ready {

const Call& each(std::string_view name, std::span<const Slot> operands, Numeric result) {
  using skeletons::ScalarArithmetic;
  return skeletons::remembered<std::tuple<std::string, std::vector<Slot>, Numeric>, Call>(
      {std::string(name), {operands.begin(), operands.end()}, result},
      [&]() -> std::unique_ptr<const Call> {
        if (const auto operation = ScalarArithmetic::find(name, operands, result))
          return std::make_unique<ScalarArithmetic>(*operation, stored_as(result));
        return std::make_unique<skeletons::Mapping>(name, operands, result);
      });
}

}  // namespace ossicle::detail::ready
