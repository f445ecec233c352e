#include <ossicle/scalar.hpp>

#include <cmath>
#include <cstring>
#include <limits>
#include <map>

#include <ossicle/context.hpp>

#include "common/each.hpp"
#include "function/faults.hpp"
#include "runtime/process.hpp"
#include "schedule/submit.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

// Arithmetic on Scalars is a Map or Zip over one element, which any kernel can compute for itself.
// Each operation has a twin on the host that gives the same bits.

namespace ossicle::detail {
namespace {

constexpr const char* operation_names[] = {"add",    "subtract", "multiply", "divide",
                                           "negate", "root",     "convert"};

template <class R, class A>
R converted(A value) {
  using Limits = std::numeric_limits<R>;
  if constexpr (std::is_floating_point_v<A> && std::is_integral_v<R> && !std::is_same_v<R, bool>) {
    if (std::isnan(value)) return 0;
    if (value >= static_cast<A>(Limits::max())) return Limits::max();
    if (value <= static_cast<A>(Limits::min())) return Limits::min();
  }
  return static_cast<R>(+value);
}

template <class R>
R apply(Operation operation, R a, R b) {
  if constexpr (sizeof(R) >= sizeof(int)) {
    constexpr bool is_integer = std::is_integral_v<R>;
    using Wrapping = std::conditional_t<is_integer, std::uint64_t, R>;
    const auto x = static_cast<Wrapping>(a);
    const auto y = static_cast<Wrapping>(b);
    switch (operation) {
      case Operation::add:
        return static_cast<R>(x + y);
      case Operation::subtract:
        return static_cast<R>(x - y);
      case Operation::multiply:
        return static_cast<R>(x * y);
      case Operation::negate:
        return static_cast<R>(-x);
      case Operation::root:
        return static_cast<R>(std::sqrt(a));
      case Operation::divide:
        return is_integer && std::is_signed_v<R> && b == static_cast<R>(-1) ? static_cast<R>(-x)
                                                                            : a / b;
      case Operation::convert:
        break;
    }
  }
  return a;
}

struct Known {
  const Type* type = nullptr;
  const void* bytes = nullptr;
};

/// False for an integer division by zero, which is left to a device's check.
bool calculate_on_host(Operation operation, const Type& type, std::array<Known, 2> operands,
                       std::byte* result) {
  return with_host_type(type.number, [&]<class R>(R /*zero*/) {
    std::array<R, 2> values{};
    for (std::size_t k = 0; k < 2 && operands[k].type != nullptr; ++k) {
      values[k] = with_host_type(operands[k].type->number, [&]<class A>(A value) {
        std::memcpy(&value, operands[k].bytes, sizeof value);
        return converted<R>(value);
      });
    }
    if (std::is_integral_v<R> && operation == Operation::divide && values[1] == 0) return false;
    const R value = apply(operation, values[0], values[1]);
    std::memcpy(result, &value, sizeof value);
    return true;
  });
}

/// A plain number is an extra argument, and so comes last, even if it is the left operand.
class CalculationNode final : public skeletons::EachNode {
 public:
  CalculationNode(graph::Call&& bound, Operation operation, bool reversed)
      : EachNode(std::move(bound), graph::Role::scalar),
        operation_(operation),
        reversed_(reversed) {}

  bool run_on_host(std::span<const std::byte* const> inputs, std::byte* result) const override {
    const graph::Module& module = call.function->common();
    std::array<Known, 2> operands;
    for (std::size_t k = 0; k < module.parameters.size(); ++k) {
      operands.at(k) = {&module.parameters[k].type,
                        k < inputs.size() ? inputs[k] : call.extras[0].bytes.data()};
    }
    if (reversed_) std::swap(operands[0], operands[1]);
    return calculate_on_host(operation_, module.result.type, operands, result);
  }

 private:
  Operation operation_;
  bool reversed_;
};

/// A device may round these less well than the host does.
bool is_inexact(Operation operation, const Type& result) {
  return result.number == Number::f32 &&
         (operation == Operation::divide || operation == Operation::root);
}

// Doubles are rounded correctly, and have enough bits for a second rounding to do no harm. The
// scaling keeps the compiler from going back to floats.
const char* expression_in_doubles(Operation operation) {
  return operation == Operation::root ? "sqrt((double)a * 4) / 2"
                                      : "(double)(float)a * 4 / (float)b / 4";
}

std::string device_expression(Operation operation, const Type& result, const Type& first) {
  const std::string& type = result.name;
  const bool is_integer = !is_floating(result.number);
  const std::string wrapping = is_signed_integer(result.number) ? 'u' + type : type;
  const std::string a = text('(', wrapping, ")a");
  const std::string b = text('(', wrapping, ")b");
  switch (operation) {
    case Operation::add:
      return a + " + " + b;
    case Operation::subtract:
      return a + " - " + b;
    case Operation::multiply:
      return a + " * " + b;
    case Operation::negate:
      return '-' + a;
    case Operation::root:
      return "sqrt(a)";
    case Operation::divide:
      return text('(', type, ")a / (", type, ")b");
    case Operation::convert:
      break;
  }
  const bool saturates = is_floating(first.number) && is_integer && !is_bool(result);
  return saturates ? text("isnan(a) ? 0 : convert_", type, "_sat(a)") : "a";
}

bool has_floats(const Type& result, const ScalarOperand& a, const ScalarOperand& b) {
  return is_floating(result.number) || is_floating(a.type->number) ||
         (b.type != nullptr && is_floating(b.type->number));
}

const std::shared_ptr<const graph::Function>& function_for(Operation operation, const Type& result,
                                                           const ScalarOperand& a,
                                                           const ScalarOperand& b) {
  static auto* const known =
      new std::map<std::array<int, 5>, std::shared_ptr<const graph::Function>>;
  const auto code = [](const ScalarOperand& operand) {
    return operand.type == nullptr
               ? -1
               : static_cast<int>(operand.type->number) * 2 + (operand.array != nullptr ? 1 : 0);
  };
  // Kernels that have other build options could not take it in.
  const bool in_doubles =
      is_inexact(operation, result) && (*devices_of(Context::current()))[0].traits().doubles;
  auto& function = (*known)[{static_cast<int>(operation), static_cast<int>(result.number), code(a),
                             code(b), in_doubles ? 1 : 0}];
  if (function) return function;

  const bool reversed = a.array == nullptr;
  std::vector<std::string> parameters{a.type->name + " a"};
  if (b.type != nullptr)
    parameters.insert(reversed ? parameters.begin() : parameters.end(), b.type->name + " b");
  Signature signature{{&result}, false, {}};
  for (const ScalarOperand* operand : {&a, &b}) {
    if (operand->array != nullptr) signature.inputs.push_back(operand->type);
  }
  Source source(text(
      graph::own_source, result.name, ' ', operation_names[static_cast<int>(operation)], '(',
      join(parameters, ", "), ") { return ",
      in_doubles ? expression_in_doubles(operation) : device_expression(operation, result, *a.type),
      "; }"));
  if (is_inexact(operation, result) && !in_doubles) {
    source.options("-cl-fp32-correctly-rounded-divide-sqrt");
  }
  return function = std::make_shared<graph::Function>("Scalar", source, signature);
}

bool needs_host(const Type& result, const ScalarOperand& a, const ScalarOperand& b) {
  const auto is_at_hand = [](const ScalarOperand& operand) {
    return operand.array == nullptr || ArrayAccess::value(*operand.array)->readable != nullptr;
  };
  if (is_at_hand(a) && is_at_hand(b)) return true;
  const auto is_double = [](const Type* type) {
    return type != nullptr && type->number == Number::f64;
  };
  const runtime::Traits& device = (*devices_of(Context::current()))[0].traits();
  return (!device.exact_division && has_floats(result, a, b)) ||
         (!device.doubles && (is_double(&result) || is_double(a.type) || is_double(b.type)));
}

}  // namespace

Array calculate(Operation operation, const Type& type, ScalarOperand a, ScalarOperand b) {
  const runtime::Lock lock;
  Array result(type, Shape::empty(1));
  if (needs_host(type, a, b)) {
    const auto known = [](const ScalarOperand& operand) {
      return Known{operand.type, operand.array != nullptr ? operand.array->read() : operand.number};
    };
    result.reset({1, 1, 1, 1});
    if (calculate_on_host(operation, type, {known(a), known(b)}, result.write())) return result;
    result = Array(type, Shape::empty(1));
  }

  // Every rank has all Scalars.
  const runtime::DeviceSet::Apart apart(*devices_of(Context::current()));
  const auto& function = function_for(operation, type, a, b);
  SmallVector<Argument, 2> arguments;
  const bool reversed = a.array == nullptr;
  if (reversed) std::swap(a, b);
  for (const ScalarOperand& operand : {a, b}) {
    if (operand.array != nullptr) {
      arguments.push_back(reading(*operand.array));
    } else if (operand.type != nullptr) {
      arguments.push_back({.type = operand.type, .value = operand.number});
    }
  }
  const std::array outputs{writing(result, true)};
  graph::Call call = graph::bind(function, outputs, {arguments.data(), arguments.size()},
                                 function->signature().inputs.size(), 0);
  graph::submit(graph::make_recycled<CalculationNode>(std::move(call), operation, reversed),
                outputs);
  return result;
}

}  // namespace ossicle::detail
