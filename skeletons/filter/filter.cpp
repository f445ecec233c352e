#include <ossicle/filter.hpp>

#include <map>

#include "common/checks.hpp"
#include "common/equality.hpp"
#include "common/look_back.hpp"
#include "filter/selection.hpp"
#include "schedule/submit.hpp"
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

class SelectionNode final : public graph::Node {
 public:
  SelectionNode(graph::Call&& bound, bool partitions, bool is_predicate, bool trims)
      : Node(std::move(bound),
             {.role = partitions || !is_predicate ? graph::Role::other : graph::Role::select,
              .has_store_hook = !partitions,
              .finds_sizes = true,
              .talks = true}),
        trims_(trims) {}

  graph::Loads loads(std::size_t /*input*/) const override {
    const bool is_once = skeletons::can_select_in_one_pass(call) && !skeletons::drops_repeats(call);
    return is_once ? graph::Loads::once : graph::Loads::again;
  }

  std::size_t most_loaded_cost() const override {
    return skeletons::can_select_in_one_pass(call) ? skeletons::LookBack::most_fused_cost
                                                   : SIZE_MAX;
  }

  // Joining the few elements that are stored at a time, in order, is slower than a further pass.
  bool takes_folds(const graph::FoldDemands& demands) const override { return !demands.ordered; }

  graph::Splitting splitting() const override { return {graph::Splitting::Unit::element}; }

  void run(graph::Group& group) override {
    SmallVector<skeletons::Side, 2> both;
    if (pattern.has_store_hook) both.emplace_back(group.store);
    for (graph::Value* result : group.results) both.emplace_back(graph::Pipeline::storing(result));
    const skeletons::Sides sides(both.data(), both.size());
    if (call.shape.size() == 0) {
      for (skeletons::Side& side : sides) side.make_room(0, {});
    } else if (!skeletons::can_select_in_one_pass(call) ||
               !skeletons::select_in_one_pass(call, group.load, sides)) {
      skeletons::select_in_two_passes(call, group.load, sides);
    }
    for (skeletons::Side& side : sides) {
      for (std::shared_ptr<graph::Value>& made : side.made) made = trimmed(made, side.count);
    }
    for (const skeletons::Side& side : sides) {
      for (std::size_t k = 0; k < side.made.size(); ++k)
        side.results[k]->receive(side.made[k], side.count);
    }
  }

 private:
  std::shared_ptr<graph::Value> trimmed(const std::shared_ptr<graph::Value>& made,
                                        std::size_t count) const {
    if (count == 0) return nullptr;
    if (!trims_ || count > made->storage.capacity() / wasteful) return made;
    auto exact =
        std::make_shared<graph::Value>(storage::Storage(made->storage.element_size(), count));
    exact->storage.copy(made->storage, {0, count});
    return exact;
  }

  bool trims_;
};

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
    const bool is_predicate = !skeletons::drops_repeats(call);
    graph::submit(graph::make_recycled<SelectionNode>(std::move(call), outputs.size() > 1,
                                                      is_predicate, outputs[0].temporary),
                  outputs);
  });
}

}  // namespace ossicle::detail
