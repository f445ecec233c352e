#include "sort/cuts.hpp"

#include <cmath>
#include <cstring>
#include <numeric>

#include <ossicle/error.hpp>

#include "common/tiling.hpp"
#include "embedded/cut_sample_cl.hpp"
#include "embedded/cut_select_cl.hpp"
#include "embedded/sort_records_cl.hpp"
#include "ranks/exchange.hpp"
#include "support/text.hpp"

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
constexpr std::size_t share_of_buffer = 8;
// Finding the cuts takes time in proportion to the cube of their number.
constexpr std::size_t most_chunks = 1024;

/// Asks how the first `count` keys of a merge are spread over the runs between `bounds`.
struct Question {
  std::size_t count;
  std::vector<std::size_t> bounds;
};

std::size_t sum(const Cut& cut) { return std::reduce(cut.begin(), cut.end()); }

/// What one step may put on the device, in bytes.
std::size_t room_for(const Job& job) {
  return job.call.first_device().info().max_allocation / share_of_buffer;
}

/// `keys` is null if every run is empty.
std::vector<Cut> select(const Job& job, Value* keys, std::span<const Question> questions) {
  const std::size_t runs = job.parts.size();
  std::vector<Cut> cuts(questions.size(), Cut(runs));
  if (keys == nullptr || questions.empty()) return cuts;
  const Range read{questions.front().bounds.front(), questions.back().bounds.back()};
  const std::size_t bytes = questions.size() * runs * sizeof(std::uint64_t) +
                            (read.end - questions.front().bounds.back()) * job.key().size;
  if (questions.size() > 1 && bytes > room_for(job)) {
    cuts = select(job, keys, questions.first(questions.size() / 2));
    std::ranges::move(select(job, keys, questions.subspan(questions.size() / 2)),
                      std::back_inserter(cuts));
    return cuts;
  }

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

  const Part all{job.call.partition[0].device, read};
  graph::Launches launches;
  launches.emplace_back(all, job.key_spec(select_kernel))
      .table("all", keys, read)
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

std::size_t stride_for(const Job& job) {
  const std::size_t parts = job.parts.size(), size = job.call.shape.size();
  // About as many keys then travel to a rank in samples as in windows.
  const std::size_t cuts_a_rank =
      divide_up(parts, job.call.ranks != nullptr ? job.call.ranks->size() : 1);
  const std::size_t square = size / parts / cuts_a_rank;
  // The samples of many chunks are no more than three chunks, which fit a buffer.
  return std::max(static_cast<std::size_t>(std::sqrt(static_cast<double>(square))) + 1, parts / 3);
}

void require_few_chunks(const Job& job, std::size_t stride) {
  const std::size_t chunks = job.call.partition.size();
  const std::size_t windows = (2 * job.parts.size() + 1) * stride * job.key().size;
  const DeviceInfo& info = job.call.first_device().info();
  if (chunks <= most_chunks && windows <= info.max_allocation) return;
  throw OutOfMemory(text(info.name, " has too little memory to merge ", chunks, " chunks"), windows,
                    info.max_allocation);
}

/// The own cuts, one after the other.
std::vector<std::uint64_t> settle(const Job& job, Value* keys,
                                  const std::vector<std::vector<Range>>& windows) {
  std::vector<Question> questions;
  std::vector<graph::Request> requests;
  runtime::Device* device = graph::is_streaming() ? nullptr : &job.call.first_device();
  Range all;
  for (std::size_t k = 0; k < windows.size(); ++k) {
    Question& question =
        questions.emplace_back(Question{job.parts[own_cuts(job).begin + k].begin, {all.end}});
    for (std::size_t p = 0; p < job.parts.size(); ++p) {
      const Range window = windows[k][p];
      requests.push_back({window.moved(0, job.parts[p].begin), all.end, device});
      question.count -= std::min(question.count, window.begin);
      question.bounds.push_back(all.end += window.size());
    }
  }
  const bool fits = all.size() * job.key().size <= room_for(job);
  for (std::size_t k = 0; k < requests.size(); ++k) {
    const std::vector<std::size_t>& bounds = questions[k / job.parts.size()].bounds;
    requests[k].extent = fits ? all : Range{bounds.front(), bounds.back()};
  }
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

Cutter::Cutter(const Job& job) : job_(job), stride_(stride_for(job)), next_part_(job.first_part) {
  if (graph::is_streaming()) require_few_chunks(job, stride_);
  for (const Range& part : job.parts) bounds_.push_back(bounds_.back() + part.size() / stride_);
  samples_ = Value::make(job.key(), bounds_.back());
}

void Cutter::sample(std::span<const Part> parts, Value* keys) {
  graph::Launches launches;
  for (const Part& part : parts) {
    const Part own{part.device, {bounds_[next_part_], bounds_[next_part_ + 1]}};
    ++next_part_;
    if (own.range.empty()) continue;
    const std::size_t group =
        add_grouped(launches, own, job_.key_spec(sample_kernel), sample_group);
    launches.back()
        .buffer("keys", keys, part.range, Access::read)
        .buffer("samples", samples_.get(), own.range, Access::overwrite)
        .number("stride", stride_)
        .grid(divide_up(own.range.size(), group), group);
  }
  launches.run();
}

std::vector<std::vector<Range>> Cutter::find_windows() const {
  const std::size_t parts = job_.parts.size();
  const Range own = own_cuts(job_);
  const graph::Request all{{0, own.empty() ? 0 : bounds_.back()}, 0};
  graph::fetch(job_.call.ranks, samples_.get(), {&all, 1},
               {samples_.get(), {bounds_[job_.first_part], bounds_[next_part_]}});

  // Up to the jth sample there are at least j strides of keys, and less than one more for each
  // part.
  std::vector<Question> questions;
  for (std::size_t k = own.begin; k < own.end; ++k) {
    const std::size_t place = job_.parts[k].begin;
    questions.push_back({std::max(place / stride_, parts) - parts, bounds_});
    questions.push_back({divide_up(place, stride_), bounds_});
  }
  const std::vector<Cut> sampled = select(job_, samples_.get(), questions);

  std::vector<std::vector<Range>> windows(own.size());
  for (std::size_t k = 0; k < windows.size(); ++k) {
    for (std::size_t p = 0; p < parts; ++p) {
      const std::size_t begin = sampled[2 * k][p] * stride_;
      const std::size_t end = (sampled[2 * k + 1][p] + 1) * stride_;
      windows[k].push_back({begin, std::clamp(end, begin, job_.parts[p].size())});
    }
  }
  return windows;
}

std::vector<Cut> Cutter::find(Value* keys) const {
  const std::size_t parts = job_.parts.size();
  const std::vector<std::uint64_t> inner =
      graph::numbers_from_each(job_.call, settle(job_, keys, find_windows())).all;
  std::vector<Cut> cuts(parts + 1, Cut(parts));
  std::ranges::transform(job_.parts, cuts.back().begin(), &Range::size);
  for (std::size_t k = 1; k < parts; ++k) {
    std::copy_n(inner.data() + (k - 1) * parts, parts, cuts[k].begin());
    mend(cuts[k], cuts[k - 1], cuts.back(), job_.parts[k].begin);
  }
  return cuts;
}

}  // namespace ossicle::skeletons::sorting
