#include "graph/deferral.hpp"

#include <ossicle/error.hpp>

#include "graph/pipeline.hpp"
#include "runtime/ranks.hpp"

namespace ossicle::graph {
namespace {

/// From old to new.
List<Recipe>& all_recipes() {
  static auto* const recipes = new List<Recipe>;
  return *recipes;
}

List<Backlog>& all_backlogs() {
  static auto* const backlogs = new List<Backlog>;
  return *backlogs;
}

std::shared_ptr<Recipe> hold(const Recipe& recipe) {
  return (*std::ranges::find_if(recipe.outputs, [](Value* v) { return v != nullptr; }))->recipe;
}

void run(const Recipe& deferred, Keep keep) {
  const std::shared_ptr<Recipe> recipe = hold(deferred);  // storing the results lets go of it
  const Pipeline pipeline(recipe->call, {recipe->outputs.data(), recipe->outputs.size()}, keep);
  recipe->planner(recipe->call, pipeline);
  pipeline.commit();
}

}  // namespace

Recipe::Recipe(Call deferred, Planner plan) : call(std::move(deferred)), planner(plan) {
  for_each_value(call, [this](Value& value) { value.whole().readers.push_back(this); });
  all_recipes().push_back(*this);
}

Recipe::~Recipe() {
  for_each_value(call, [this](Value& value) {
    std::vector<Recipe*>& readers = value.whole().readers;
    readers.erase(std::find(readers.rbegin(), readers.rend(), this).base() - 1);
  });
}

Backlog::Backlog(Value& target, std::shared_ptr<runtime::DeviceSet> devices)
    : target_(&target), devices_(std::move(devices)) {
  all_backlogs().push_back(*this);
}

void defer(Call call, Planner planner, Arguments outputs) {
  const auto recipe = std::make_shared<Recipe>(std::move(call), planner);
  for (const Argument& output : outputs) {
    std::shared_ptr<Value> value = Value::make(*output.type, recipe->call.shape.size(),
                                               recipe->call.share_of(recipe->call.shape));
    value->recipe = recipe;
    value->output = recipe->outputs.size();
    recipe->outputs.push_back(value.get());
    detail::ArrayAccess::replace(*output.target, std::move(value), recipe->call.shape);
    detail::ArrayAccess::inherit(*output.target, recipe->call.distribution);
  }
}

void compute(Value& value) {
  settle(value);
  value.check();
  if (!value.recipe) return;
  try {
    run(*value.recipe, Keep::worthwhile);
  } catch (const Error&) {
    if (runtime::Ranks* ranks = value.recipe->call.ranks) ranks->remember_failure();
    throw;
  }
}

void compute_for_host(Value& value) {
  if (!value.recipe || value.recipe->host_twin == nullptr) return compute(value);
  const Call& call = value.recipe->call;
  SmallVector<const std::byte*> inputs;
  for (const Operand& input : call.inputs) {
    compute_for_host(*input.value);
    inputs.push_back(input.value->on_host({0, 1}, Access::read));
  }
  std::byte* result = value.on_host({0, 1}, Access::overwrite);
  value.recipe->host_twin(call, {inputs.data(), inputs.size()}, result) ? value.drop_recipe()
                                                                        : compute(value);
}

void compute_readers(Value& value) {
  settle(value);
  for (const auto& waiting = value.whole().waiting_readers; !waiting.empty();) {
    waiting.back()->let_go(value.whole());
  }
  for (const std::vector<Recipe*>& readers = value.whole().readers; !readers.empty();) {
    const std::shared_ptr<Recipe> reader = hold(*readers.back());
    try {
      run(*reader, Keep::worthwhile);
    } catch (const Error&) {
      for (Value* result : reader->outputs) {
        if (result != nullptr) result->lose(*reader->call.devices);
      }
    }
  }
}

void compute_all(const runtime::DeviceSet* devices) {
  const auto is_due = [&](const Backlog& backlog) {
    return devices == nullptr || &backlog.devices() == devices;
  };
  for (List<Backlog>& backlogs = all_backlogs(); std::ranges::any_of(backlogs, is_due);) {
    settle(std::ranges::find_if(backlogs, is_due)->target());
  }
  std::exception_ptr first;
  // The newest first, since they store the older ones on their way.
  std::vector<std::weak_ptr<Recipe>> waiting;
  for (const Recipe& recipe : all_recipes()) {
    if (!recipe.reported && (devices == nullptr || recipe.call.devices.get() == devices)) {
      waiting.push_back(hold(recipe));
    }
  }
  std::ranges::reverse(waiting);
  for (const std::weak_ptr<Recipe>& next : waiting) {
    const std::shared_ptr<Recipe> recipe = next.lock();
    const auto is_live = [](const Value* value) { return value != nullptr && value->owned; };
    if (!recipe || std::ranges::none_of(recipe->outputs, is_live)) continue;
    try {
      run(*recipe, Keep::all_live);
    } catch (const Error&) {
      recipe->reported = true;
      if (!first) first = std::current_exception();
    }
  }
  if (const std::exception_ptr lost = Value::take_unreported(devices); !first) first = lost;
  if (first) std::rethrow_exception(first);
}

}  // namespace ossicle::graph
