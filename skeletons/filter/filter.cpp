#include <ossicle/filter.hpp>

#include <map>

#include "common/checks.hpp"
#include "common/equality.hpp"
#include "filter/selection.hpp"
#include "graph/execute.hpp"
#include "support/text.hpp"

namespace ossicle::detail {
namespace {

// A new container with room for this many times its size is copied into a smaller one.
constexpr std::size_t wasteful = 4;

void check_function(const graph::Function& function) {
  const graph::Module& module = function.common();
  skeletons::refuse_work_items(function);
  if (module.parameters[0].code != module.parameters[function.signature().inputs.size() - 1].code) {
    rewriter::refuse(module.place,
                     function.description() + ": the two elements must have one type");
  }
}

std::shared_ptr<const graph::Function> judge(const char* skeleton, const Source& source,
                                             std::vector<const Type*> inputs) {
  auto function = std::make_shared<const graph::Function>(
      skeleton, source, Signature{{&type_of<bool>()}, false, std::move(inputs)});
  check_function(*function);
  return function;
}

/// Bits with the size and alignment of `type`, in a type that every device has.
const Type& carrier_of(const Type& type) {
  static auto* const known = new std::map<std::pair<std::size_t, std::size_t>, Type>;
  const runtime::Lock lock;
  const std::size_t word = std::min<std::size_t>(type.alignment, 8);
  const Number number = word == 1   ? Number::u8
                        : word == 2 ? Number::u16
                        : word == 4 ? Number::u32
                                    : Number::u64;
  Type carrier = number_type(number);
  if (type.size > word) {
    carrier = {Type::Kind::record,
               {},
               1,
               type.size,
               type.alignment,
               "Bits",
               {{"words", 0, array_type(carrier, type.size / word)}},
               &typeid(Type)};
  }
  return known->try_emplace({type.size, type.alignment}, std::move(carrier)).first->second;
}

std::shared_ptr<const graph::Function> judge_by_equality(const Type& type) {
  if (const auto reason = skeletons::why_incomparable(type)) {
    throw SourceError(text("Unique compares elements member by member, but ", *reason,
                           ". Or give a function that compares two elements"));
  }
  const Type& carrier = carrier_of(type);
  return judge("Unique", skeletons::equality_code(type, "equal", carrier.name.c_str()),
               {&carrier, &carrier});
}

void trim(skeletons::Picked& picked, const Type& type) {
  if (!picked.value || picked.count > picked.value->storage.capacity() / wasteful) return;
  std::shared_ptr<graph::Value> exact = graph::Value::make(type, picked.count);
  if (exact) exact->storage.copy(picked.value->storage, {0, picked.count});
  picked.value = std::move(exact);
}

}  // namespace

Selection::Selection(const Source& source, const Type& type)
    : Skeleton(judge("Filter", source, {&type})) {}

Selection::Selection(const Type& type, const Source* same)
    : Skeleton(same != nullptr ? judge("Unique", *same, {&type, &type}) : judge_by_equality(type)) {
}

void Selection::run(Arguments outputs, Arguments arguments) const {
  graph::together(graph::Talks::always, [&] {
    const runtime::Lock lock;
    graph::Call call = graph::bind(function(), outputs, arguments, 1, 0,
                                   {.result_shape = Shape::empty(1), .late_results = true});
    check_function(*function());
    graph::Execution execution(call, outputs);
    std::array<skeletons::Picked, 2> both;
    const skeletons::Sides sides(both.data(), outputs.size());
    if (call.shape.size() > 0 && !skeletons::select_in_one_pass(call, sides)) {
      skeletons::select_in_two_passes(call, sides);
    }
    for (std::size_t k = 0; k < sides.size(); ++k) {
      if (outputs[k].temporary || sides[k].count == 0) trim(sides[k], *arguments[0].type);
      execution.set_result(k, sides[k].value, {1, 1, 1, sides[k].count});
    }
    execution.end();
  });
}

}  // namespace ossicle::detail
