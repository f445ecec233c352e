#include "sort/cuts.hpp"

#include <cmath>
#include <cstring>
#include <numeric>

#include "common/tiling.hpp"
#include "embedded/cut_sample_cl.hpp"
#include "embedded/cut_select_cl.hpp"
#include "embedded/sort_records_cl.hpp"

namespace ossicle::skeletons::sorting {
namespace {

constexpr graph::KernelFile sample_kernel{"osc_sample",
                                          {&embedded::sort_records_cl, &embedded::cut_sample_cl}};
constexpr graph::KernelFile select_kernel{"osc_select",
                                          {&embedded::sort_records_cl, &embedded::cut_select_cl}};
constexpr std::size_t sample_group = 64;

/// Asks how the first `count` keys of a merge are spread over the runs between `bounds`.
struct Question {
  std::size_t count;
  std::vector<std::size_t> bounds;
};

std::size_t sum(const Cut& cut) { return std::reduce(cut.begin(), cut.end()); }

/// `keys` is null if every run is empty.
std::vector<Cut> select(const Job& job, Value* keys, const std::vector<Question>& questions) {
  const std::size_t runs = job.call.partition.size();
  std::vector<Cut> cuts(questions.size(), Cut(runs));
  if (keys == nullptr) return cuts;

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
      .buffer(keys, all.range, Access::read)
      .buffer(table.get(), asked, Access::read)
      .buffer(answers.get(), answered, Access::overwrite)
      .number(runs)
      .grid(answered.size(), 1);
  launches.run();

  const std::byte* found = answers->on_host(answered, Access::read);
  std::memcpy(numbers.data(), found, answered.size() * sizeof(std::uint64_t));
  for (std::size_t k = 0; k < answered.size(); ++k) cuts[k / runs][k % runs] = numbers[k];
  return cuts;
}

/// For each inner cut, the keys of each part among which it lies, counted from the part's start.
std::vector<std::vector<Range>> find_windows(const Job& job, Value& keys) {
  const storage::Partition& parts = job.call.partition;
  // About as many keys then travel in samples as in windows.
  const auto root = static_cast<std::size_t>(std::sqrt(static_cast<double>(job.call.shape.size())));
  const std::size_t stride = root / parts.size() + 1;

  std::vector<std::size_t> bounds{0};
  for (const Part& part : parts) bounds.push_back(bounds.back() + part.range.size() / stride);
  const auto samples = Value::make(job.key(), bounds.back());
  graph::Launches launches;
  for (std::size_t p = 0; p < parts.size(); ++p) {
    const Part own{parts[p].device, {bounds[p], bounds[p + 1]}};
    if (own.range.empty()) continue;
    const std::size_t group = add_grouped(launches, own, job.key_spec(sample_kernel), sample_group);
    launches.back()
        .buffer(&keys, parts[p].range, Access::read)
        .buffer(samples.get(), own.range, Access::overwrite)
        .number(stride)
        .grid(divide_up(own.range.size(), group), group);
  }
  launches.run();

  // Up to the jth sample there are at least j strides of keys, and less than one more for each
  // part.
  std::vector<Question> questions;
  for (std::size_t k = 1; k < parts.size(); ++k) {
    const std::size_t place = parts[k].range.begin;
    questions.push_back({std::max(place / stride, parts.size()) - parts.size(), bounds});
    questions.push_back({divide_up(place, stride), bounds});
  }
  const std::vector<Cut> sampled = select(job, samples.get(), questions);

  std::vector<std::vector<Range>> windows(parts.size() - 1);
  for (std::size_t k = 0; k < windows.size(); ++k) {
    for (std::size_t p = 0; p < parts.size(); ++p) {
      const std::size_t begin = sampled[2 * k][p] * stride;
      const std::size_t end = (sampled[2 * k + 1][p] + 1) * stride;
      windows[k].push_back({begin, std::clamp(end, begin, parts[p].range.size())});
    }
  }
  return windows;
}

/// Moves a cut that an inconsistent comparator gave to one that is possible.
void mend(Cut& cut, const Cut& least, const Cut& most, std::size_t place) {
  for (std::size_t p = 0; p < cut.size(); ++p) cut[p] = std::max(cut[p], least[p]);
  for (std::size_t p = 0; p < cut.size(); ++p) {
    const std::size_t others = sum(cut) - cut[p];
    cut[p] = std::clamp(place - std::min(place, others), least[p], most[p]);
  }
}

}  // namespace

std::vector<Cut> find_cuts(const Job& job, Value& keys) {
  const storage::Partition& parts = job.call.partition;
  const std::vector<std::vector<Range>> windows = find_windows(job, keys);

  std::vector<Question> questions;
  Range all;
  for (std::size_t k = 0; k < windows.size(); ++k) {
    Question& question = questions.emplace_back(Question{parts[k + 1].range.begin, {all.end}});
    for (const Range& window : windows[k]) {
      question.count -= std::min(question.count, window.begin);
      question.bounds.push_back(all.end += window.size());
    }
  }
  const auto gathered = Value::make(job.key(), all.size());
  for (std::size_t k = 0; gathered && k < windows.size(); ++k) {
    for (std::size_t p = 0; p < parts.size(); ++p) {
      const std::size_t first = parts[p].range.begin;
      gathered->storage.receive(*parts[0].device, all, questions[k].bounds[p], keys.storage,
                                {first + windows[k][p].begin, first + windows[k][p].end});
    }
  }

  std::vector<Cut> cuts = select(job, gathered.get(), questions);
  cuts.emplace(cuts.begin(), parts.size());
  Cut& last = cuts.emplace_back();
  for (const Part& part : parts) last.push_back(part.range.size());
  for (std::size_t k = 1; k < parts.size(); ++k) {
    for (std::size_t p = 0; p < parts.size(); ++p) cuts[k][p] += windows[k - 1][p].begin;
    mend(cuts[k], cuts[k - 1], last, parts[k].range.begin);
  }
  return cuts;
}

void build_cuts(const Job& job, const Part& part) {
  graph::Launches unused;
  add_grouped(unused, part, job.key_spec(sample_kernel), sample_group);
  unused.emplace_back(part, job.key_spec(select_kernel));
}

}  // namespace ossicle::skeletons::sorting
