#include "schedule/agenda.hpp"

namespace ossicle::graph {
namespace {

// A sequence keeps coming if it was refused this often among the last so many.
constexpr std::ptrdiff_t enough_refusals = 3;
constexpr std::size_t remembered_refusals = 64;
// Sequences that the planner has cut off are not held against shorter ones.
constexpr std::size_t long_sequence = 12;

std::uint64_t hash_of(const std::vector<std::uint64_t>& words) {
  return digest_of({reinterpret_cast<const char*>(words.data()), words.size() * sizeof words[0]})
      .low;
}

// A plain value, which outlasts a thread's destructors.
thread_local bool is_thread_ending = false;

struct Holder {
  ~Holder() { agenda->has_ended = is_thread_ending = true; }

  std::shared_ptr<Agenda> agenda = std::make_shared<Agenda>();
};

}  // namespace

const std::shared_ptr<Agenda>& Agenda::own() {
  if (is_thread_ending) {
    static const auto* const of_the_ended = new auto(std::make_shared<Agenda>());
    (*of_the_ended)->has_ended = true;
    return *of_the_ended;
  }
  thread_local const Holder holder;
  return holder.agenda;
}

bool Agenda::is_worth_a_build(std::span<Node* const> calls) {
  std::vector<std::uint64_t> functions;
  for (const Node* node : calls) functions.push_back(node->call.function->identity());
  const std::uint64_t sequence = hash_of(functions);
  if (built_.contains(sequence)) return true;

  std::ranges::sort(functions);
  functions.erase(std::ranges::unique(functions).begin(), functions.end());
  functions.push_back(calls.size() >= long_sequence ? 1 : 0);
  if (tried_sets_.insert(hash_of(functions)).second ||
      std::ranges::count(refused_, sequence) >= enough_refusals) {
    built_.insert(sequence);
    return true;
  }
  refused_.push_back(sequence);
  if (refused_.size() > remembered_refusals) refused_.pop_front();
  return false;
}

List<Node>& pending_nodes() {
  static auto* const nodes = new List<Node>;
  return *nodes;
}

}  // namespace ossicle::graph
