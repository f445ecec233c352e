#include "rewriter/formula.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace ossicle::rewriter {

std::optional<Formula> Formula::of(const Terms& terms, Term result, Term first, Term second,
                                   std::size_t& budget) {
  std::map<Term, std::size_t> places{{first, 0}, {second, 1}};
  for (std::vector<Term> waiting{result}; !waiting.empty();) {
    const Term next = waiting.back();
    waiting.pop_back();
    if (!places.try_emplace(next).second) continue;
    if (budget == 0 || terms.operation_of(next) == nullptr) return std::nullopt;
    --budget;
    waiting.insert(waiting.end(), terms.operands_of(next).begin(), terms.operands_of(next).end());
  }

  Formula formula;
  formula.steps_ = {{nullptr, {}, on_first}, {nullptr, {}, on_second}};
  for (auto& [term, place] : places) {
    if (term == first || term == second) continue;
    Step step{terms.operation_of(term), {}, 0};
    for (const Term operand : terms.operands_of(term)) {
      step.depends |= formula.steps_[step.operands.emplace_back(places.at(operand))].depends;
    }
    place = formula.steps_.size();
    formula.steps_.push_back(std::move(step));
  }
  formula.result_ = places.at(result);
  return formula;
}

std::vector<std::optional<Amount>> Formula::run(Amount first, Amount second) const {
  std::vector<std::optional<Amount>> known(steps_.size());
  known[0] = first;
  known[1] = second;
  for (std::size_t k = 2; k < steps_.size(); ++k) {
    const Operation& operation = *steps_[k].operation;
    const std::vector<std::size_t>& from = steps_[k].operands;
    if (operation.name == "choose") {
      // The side that is not taken may be undefined.
      if (const std::optional<Amount> test = known[from[0]])
        known[k] = known[from[(operation.in_lanes ? *test < 0 : *test != 0) ? 1 : 2]];
    } else if (std::ranges::all_of(from, [&](std::size_t j) { return known[j].has_value(); })) {
      std::array<Amount, 3> operands{};
      std::ranges::transform(from, operands.begin(), [&](std::size_t j) { return *known[j]; });
      known[k] = compute(operation, operands);
    }
  }
  return known;
}

std::optional<Amount> Formula::operator()(Amount first, Amount second) const {
  const std::optional<Amount> result = run(first, second)[result_];
  return result && std::isfinite(static_cast<float>(*result)) ? result : std::nullopt;
}

bool Formula::Step::is_one_of(std::initializer_list<std::string_view> names) const {
  return operation != nullptr && std::ranges::count(names, operation->name) > 0;
}

std::size_t Formula::uses_of_each_operand(std::initializer_list<std::string_view> names) const {
  std::array<std::size_t, 4> uses{};
  for (const Step& step : steps_) uses[step.depends] += step.is_one_of(names) ? 1 : 0;
  return std::min(uses[on_first], uses[on_second]);
}

bool Formula::takes_magnitude() const {
  return std::ranges::any_of(steps_, [](const Step& step) {
    return step.is_one_of({"abs", "fabs"}) && step.operands[0] < 2;
  });
}

bool Formula::is_piecewise_polynomial() const {
  return std::ranges::none_of(steps_, [&](const Step& step) {
    if (step.is_one_of({"/"})) return steps_[step.operands[1]].depends != 0;
    return step.depends != 0 && step.is_one_of({"cos", "exp", "exp2", "hypot", "log", "log10",
                                                "log1p", "log2", "pow", "sin", "sqrt"});
  });
}

bool Formula::rounds() const {
  return std::ranges::any_of(steps_, [](const Step& step) {
    return step.depends != 0 && step.is_one_of({"/", ">>", "hadd", "rhadd", "convert"});
  });
}

std::vector<Amount> Formula::constants() const {
  const std::vector<std::optional<Amount>> known = run(0, 0);
  std::vector<Amount> found;
  for (const Step& step : steps_) {
    for (const std::size_t k : step.operands) {
      if (step.depends != 0 && steps_[k].depends == 0 && known[k]) found.push_back(*known[k]);
    }
  }
  return found;
}

}  // namespace ossicle::rewriter
