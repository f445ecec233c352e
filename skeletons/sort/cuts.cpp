#include "sort/cuts.hpp"

#include <cmath>
#include <cstring>
#include <numeric>

#include "common/tiling.hpp"
#include "embedded/cut_sample_cl.hpp"
#include "embedded/cut_select_cl.hpp"
#include "embedded/sort_records_cl.hpp"
#include "ranks/exchange.hpp"

namespace ossicle::skeletons::sorting {
namespace {

constexpr graph::KernelFile sample_kernel{"osc_sample",
                                          {&embedded::sort_records_cl, &embedded::cut_sample_cl},
                                          {"keys", "samples"},
                                          {"stride"}};
constexpr graph::KernelFile select_kernel{"osc_select",
                                          {&embedded::sort_records_cl, &embedded::cut_select_cl},
                                          {"all", "questions", "answers"},
                                          {"runs"}};
constexpr std::size_t sample_group = 64;

/// Asks how the first `count` keys of a merge are spread over the runs between `bounds`.
struct Question {
  std::size_t count;
  std::vector<std::size_t> bounds;
};

std::size_t sum(const Cut& cut) { return std::reduce(cut.begin(), cut.end()); }

/// `keys` is null if every run is empty.
std::vector<Cut> select(const Job& job, Value* keys, const std::vector<Question>& questions) {
  const std::size_t runs = job.parts.size();
  std::vector<Cut> cuts(questions.size(), Cut(runs));
  if (keys == nullptr || questions.empty()) return cuts;

  std::vector<std::uint64_t> numbers;
  for (const Question& question : questions) {
    numbers.push_back(question.count);
    numbers.insert(numbers.end(), question.bounds.begin(), question.bounds.end());
  }
  const Range asked{0, numbers.size()};
  const Range answered{0, questions.size() * runs};
  const auto table = Value::make(detail::type_of<std::uint64_t>(), asked.size());
  const auto answers = Value::make(detail::type_of<std::uint64_t>(), answered.size());
  std::ranges::copy(std::as_bytes(std::span(numbers)), table->on_host(asked, Access::overwrite));

  const Part all{job.call.partition[0].device, {0, keys->storage.capacity()}};
  graph::Launches launches;
  launches.emplace_back(all, job.key_spec(select_kernel))
      .buffer("all", keys, all.range, Access::read)
      .buffer("questions", table.get(), asked, Access::read)
      .buffer("answers", answers.get(), answered, Access::overwrite)
      .number("runs", runs)
      .grid(answered.size(), 1);
  launches.run();

  const std::byte* found = answers->on_host(answered, Access::read);
  std::memcpy(numbers.data(), found, answered.size() * sizeof(std::uint64_t));
  for (std::size_t k = 0; k < answered.size(); ++k) cuts[k / runs][k % runs] = numbers[k];
  return cuts;
}

/// The cuts that this rank finds: those at the starts of its parts, except the very first.
Range own_cuts(const Job& job) {
  const std::size_t end = job.first_part + job.call.partition.size();
  return {std::min(std::max<std::size_t>(job.first_part, 1), end), end};
}

/// Every part's last key of each stride. `bounds` are the parts' places among them.
std::shared_ptr<Value> sample(const Job& job, Value* keys, std::size_t stride,
                              const std::vector<std::size_t>& bounds) {
  std::shared_ptr<Value> samples = Value::make(job.key(), bounds.back());
  graph::Launches launches;
  std::size_t p = job.first_part;
  for (const Part& part : job.call.partition) {
    const Part own{part.device, {bounds[p], bounds[p + 1]}};
    ++p;
    if (own.range.empty()) continue;
    const std::size_t group = add_grouped(launches, own, job.key_spec(sample_kernel), sample_group);
    launches.back()
        .buffer("keys", keys, part.range, Access::read)
        .buffer("samples", samples.get(), own.range, Access::overwrite)
        .number("stride", stride)
        .grid(divide_up(own.range.size(), group), group);
  }
  launches.run();
  const graph::Request all{{0, own_cuts(job).empty() ? 0 : bounds.back()}, 0};
  graph::fetch(job.call.ranks, samples.get(), {&all, 1},
               {samples.get(), {bounds[job.first_part], bounds[p]}});
  return samples;
}

/// For each own cut, the keys of each part among which it lies, counted from the part's start.
std::vector<std::vector<Range>> find_windows(const Job& job, Value* keys) {
  const std::size_t parts = job.parts.size();
  // About as many keys then travel to a rank in samples as in windows.
  const std::size_t cuts_a_rank =
      divide_up(parts, job.call.ranks != nullptr ? job.call.ranks->size() : 1);
  const std::size_t square = job.call.shape.size() / parts / cuts_a_rank;
  const std::size_t stride = static_cast<std::size_t>(std::sqrt(static_cast<double>(square))) + 1;
  std::vector<std::size_t> bounds{0};
  for (const Range& part : job.parts) bounds.push_back(bounds.back() + part.size() / stride);
  const std::shared_ptr<Value> samples = sample(job, keys, stride, bounds);

  // Up to the jth sample there are at least j strides of keys, and less than one more for each
  // part.
  std::vector<Question> questions;
  const Range own = own_cuts(job);
  for (std::size_t k = own.begin; k < own.end; ++k) {
    const std::size_t place = job.parts[k].begin;
    questions.push_back({std::max(place / stride, parts) - parts, bounds});
    questions.push_back({divide_up(place, stride), bounds});
  }
  const std::vector<Cut> sampled = select(job, samples.get(), questions);

  std::vector<std::vector<Range>> windows(own.size());
  for (std::size_t k = 0; k < windows.size(); ++k) {
    for (std::size_t p = 0; p < parts; ++p) {
      const std::size_t begin = sampled[2 * k][p] * stride;
      const std::size_t end = (sampled[2 * k + 1][p] + 1) * stride;
      windows[k].push_back({begin, std::clamp(end, begin, job.parts[p].size())});
    }
  }
  return windows;
}

/// The own cuts, one after the other.
std::vector<std::uint64_t> settle(const Job& job, Value* keys,
                                  const std::vector<std::vector<Range>>& windows) {
  std::vector<Question> questions;
  std::vector<graph::Request> requests;
  Range all;
  for (std::size_t k = 0; k < windows.size(); ++k) {
    Question& question =
        questions.emplace_back(Question{job.parts[own_cuts(job).begin + k].begin, {all.end}});
    for (std::size_t p = 0; p < job.parts.size(); ++p) {
      const Range window = windows[k][p];
      requests.push_back({window.moved(0, job.parts[p].begin), all.end, &job.call.first_device()});
      question.count -= std::min(question.count, window.begin);
      question.bounds.push_back(all.end += window.size());
    }
  }
  for (graph::Request& request : requests) request.extent = all;
  const auto gathered = Value::make(job.key(), all.size());
  graph::fetch(job.call.ranks, gathered.get(), requests, {keys, job.own()});

  const std::vector<Cut> cuts = select(job, gathered.get(), questions);
  std::vector<std::uint64_t> numbers;
  for (std::size_t k = 0; k < cuts.size(); ++k) {
    for (std::size_t p = 0; p < job.parts.size(); ++p)
      numbers.push_back(windows[k][p].begin + cuts[k][p]);
  }
  return numbers;
}

/// Moves a cut that an inconsistent comparator gave to one that is possible.
void mend(Cut& cut, const Cut& least, const Cut& most, std::size_t place) {
  for (std::size_t p = 0; p < cut.size(); ++p) cut[p] = std::max(cut[p], least[p]);
  std::size_t total = sum(cut);
  for (std::size_t p = 0; p < cut.size(); ++p) {
    const std::size_t others = total - cut[p];
    cut[p] = std::clamp(place - std::min(place, others), least[p], most[p]);
    total = others + cut[p];
  }
}

}  // namespace

std::vector<Cut> find_cuts(const Job& job, Value* keys) {
  const std::size_t parts = job.parts.size();
  const std::vector<std::uint64_t> inner =
      graph::numbers_from_each(job.call, settle(job, keys, find_windows(job, keys))).all;
  std::vector<Cut> cuts(parts + 1, Cut(parts));
  std::ranges::transform(job.parts, cuts.back().begin(), &Range::size);
  for (std::size_t k = 1; k < parts; ++k) {
    std::copy_n(inner.data() + (k - 1) * parts, parts, cuts[k].begin());
    mend(cuts[k], cuts[k - 1], cuts.back(), job.parts[k].begin);
  }
  return cuts;
}

}  // namespace ossicle::skeletons::sorting
