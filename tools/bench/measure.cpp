#include "measure.hpp"

#include <algorithm>
#include <chrono>
#include <exception>

namespace bench {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

// A turn starts with untimed runs, which absorb what the contender before it left behind: a GPU
// switching contexts, OpenMP's threads still spinning. Long runs do not notice either.
constexpr Seconds settling_time{0.025};
constexpr Seconds timed_time{0.006};
constexpr Seconds long_run{0.1};

struct Entry {
  Timing timing;
  Check check;
  Trial trial = {};
  std::vector<double> samples = {};

  template <class Step>
  void attempt(const Step& step) {
    if (!timing.error.empty()) return;
    try {
      step();
    } catch (const std::exception& error) {
      timing.error = error.what();
    }
  }
};

double time_one_run(const Trial& trial) {
  if (trial.prepare) trial.prepare();
  const Clock::time_point start = Clock::now();
  trial.run();
  return Seconds(Clock::now() - start).count();
}

std::vector<double> run_for(Seconds duration, const Trial& trial) {
  std::vector<double> samples;
  const Clock::time_point start = Clock::now();
  do {
    samples.push_back(time_one_run(trial));
  } while (Clock::now() - start < duration);
  return samples;
}

void take_turn(Entry& entry) {
  if (entry.samples.empty() || entry.samples.back() < long_run.count()) {
    run_for(settling_time, entry.trial);
  }
  const std::vector<double> samples = run_for(timed_time, entry.trial);
  entry.samples.insert(entry.samples.end(), samples.begin(), samples.end());
}

double median(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  return (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
}

std::vector<Entry> set_up(const Contest& contest) {
  std::vector<Entry> entries{{{"Ossicle"}, contest.check, contest.ours}};
  for (const Contender& peer : contest.peers) {
    Entry entry{{peer.name}, peer.check ? peer.check : contest.check};
    entry.attempt([&] { entry.trial = peer.set_up(); });
    if (entry.trial.run || !entry.timing.error.empty()) entries.push_back(std::move(entry));
  }
  return entries;
}

}  // namespace

std::vector<Timing> measure(const Contest& contest, std::size_t rounds) {
  std::vector<Entry> entries = set_up(contest);
  for (Entry& entry : entries) {
    entry.attempt([&] {
      time_one_run(entry.trial);
      entry.check(entry.trial.result());
    });
  }
  for (std::size_t round = 0; round < rounds; ++round) {
    for (Entry& entry : entries) entry.attempt([&] { take_turn(entry); });
  }
  std::vector<Timing> timings;
  for (Entry& entry : entries) {
    entry.attempt([&] {
      entry.check(entry.trial.result());
      if (entry.trial.note) entry.timing.note = entry.trial.note();
      entry.timing.seconds = median(entry.samples) / static_cast<double>(contest.operations);
      entry.timing.runs = entry.samples.size();
    });
    timings.push_back(entry.timing);
  }
  return timings;
}

}  // namespace bench
