#include "runtime/doubts.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "runtime/fault_log.hpp"

namespace ossicle::runtime {
namespace {

/// A bundle with no more than this gives way to its members.
constexpr std::size_t few = 4;

/// The oldest come first, so each follows those that it holds.
std::vector<std::shared_ptr<Verdict>>& bundles() {
  static auto* const all = new std::vector<std::shared_ptr<Verdict>>;
  return *all;
}

}  // namespace

void Doubts::add(const Doubts& other) {
  for (const std::shared_ptr<Verdict>& verdict : other.verdicts_) add(verdict);
}

void Doubts::add(const std::shared_ptr<Verdict>& verdict) {
  if (std::ranges::find(verdicts_, verdict) != verdicts_.end()) return;
  if (verdict->log != nullptr || verdict->bundled.size() > few) return verdicts_.push_back(verdict);
  if (!verdict->failure) return add(verdict->bundled);

  const auto failed =
      std::ranges::find_if(verdicts_, [](const auto& known) { return known->failure != nullptr; });
  if (failed == verdicts_.end()) return verdicts_.push_back(verdict);
  std::shared_ptr<Verdict> later = verdict;
  if (later->number < (*failed)->number) std::swap(later, *failed);
  later->stands_for_it = *failed;
}

void Doubts::bundle() {
  const auto one = std::make_shared<Verdict>(Verdict{.bundled = std::exchange(*this, {})});
  bundles().push_back(one);
  verdicts_.push_back(one);
}

void Doubts::thin_bundles() {
  std::erase_if(bundles(), [](const std::shared_ptr<Verdict>& bundle) {
    bundle->bundled.add(std::exchange(bundle->bundled, {}));
    return bundle->bundled.empty() || bundle.use_count() == 1;
  });
}

Fences Doubts::ask() const {
  std::set<FaultLog*> logs;
  std::set<const Verdict*> seen;
  for (std::vector<const Doubts*> waiting{this}; !waiting.empty();) {
    const Doubts* next = waiting.back();
    waiting.pop_back();
    for (const std::shared_ptr<Verdict>& verdict : next->verdicts_) {
      if (verdict->log != nullptr) logs.insert(verdict->log);
      if (!verdict->bundled.empty() && seen.insert(verdict.get()).second)
        waiting.push_back(&verdict->bundled);
    }
  }
  Fences fences;
  for (FaultLog* log : logs) fences.push_back(log->ask());
  return fences;
}

void Doubts::verify() {
  wait_for(ask());
  FaultLog::read_all_answers();
  add(std::exchange(*this, {}));
  if (empty()) return;
  verdicts_[0]->reported = true;
  std::rethrow_exception(verdicts_[0]->failure);
}

}  // namespace ossicle::runtime
