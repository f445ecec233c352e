#include "cases.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <iostream>

#include <ossicle/error.hpp>

#include "support/text.hpp"
#include "workloads.hpp"

namespace ossicle::command::tune {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr Seconds least_turn{0.002};
/// A run as long as this is not slowed by what the one before left in the caches and the pool.
constexpr Seconds long_run{0.02};

class DeviceCase : public Case {
 public:
  DeviceCase(const Workload& workload, std::size_t size, bool leads, Values others)
      : workload_(workload), size_(size), leads_(leads), others_(std::move(others)) {}

  std::string name() const override { return text(workload_.name, " at size ", size_); }
  bool leads() const override { return leads_; }

  bool depends_on(const std::string& parameter) override {
    if (!reads_) reads_ = set_up();
    return reads_->contains(parameter);
  }

  /// The candidate goes first on new data, so that no right answer lies in a buffer yet.
  std::string fault(const Values& values) override {
    seed_ += 16;
    try {
      const std::uint64_t found = digest_with(values);
      return found == digest_with({}) ? "" : "the result differs from that of the shipped values";
    } catch (const Error& error) {
      // A failed call may have cost the job its containers.
      job_ = {};
      reads_ = set_up();
      return error.what();
    }
  }

  double seconds(const Values& values) override {
    use(values);
    const Clock::time_point start = Clock::now();
    const double first = run();
    if (first >= long_run.count()) return first;
    std::vector<double> samples{run()};
    while (Clock::now() - start < least_turn) samples.push_back(run());
    return median(samples);
  }

 private:
  /// Returns the parameters that the planners ask for; none if the device cannot do the work.
  std::set<std::string> set_up() {
    try {
      use({});
      job_ = workload_.make(size_);
      job_.fill(seed_);
      Context::current().finish();
      detail::take_tuning_reads();
      run();
      return detail::take_tuning_reads();
    } catch (const Error& error) {
      std::cerr << "\nossicle tune: warning: " << name() << " is left out: " << error.what()
                << '\n';
      job_ = {};
      return {};
    }
  }

  void use(Values values) const {
    values.insert(others_.begin(), others_.end());
    detail::use_tuning(Context::current().devices()[0], values);
  }

  double run() const {
    const Clock::time_point start = Clock::now();
    job_.run();
    Context::current().finish();
    return Seconds(Clock::now() - start).count();
  }

  std::uint64_t digest_with(const Values& values) const {
    job_.fill(seed_);
    Context::current().finish();
    use(values);
    run();
    use({});
    return job_.digest();
  }

  const Workload& workload_;
  std::size_t size_;
  bool leads_;
  Values others_;
  Job job_;
  std::uint32_t seed_ = 0;
  std::optional<std::set<std::string>> reads_;
};

}  // namespace

std::size_t usual_size(const DeviceInfo& device) {
  // Far more than the caches hold. One skeleton's cases take up to 150 bytes for each unit of size.
  const std::size_t most = std::size_t{1} << (device.kind == DeviceKind::gpu ? 27 : 25);
  return std::bit_floor(std::min({most, device.memory / 512, device.max_allocation / 16}));
}

std::vector<std::string> tunable_skeletons() {
  std::vector<std::string> names;
  for (const Workload& workload : all_workloads()) {
    if (names.empty() || names.back() != workload.skeletons[0]) {
      names.push_back(workload.skeletons[0]);
    }
  }
  return names;
}

Cases cases_for(const std::string& skeleton, std::size_t size, const Values& others) {
  std::vector<std::size_t> sizes{size, size * 3 / 8 | 1};
  for (const std::size_t small : {1'000'003, 100'003}) {
    if (2 * small < sizes.back()) sizes.push_back(small);
  }
  Cases cases;
  for (const std::size_t each : sizes) {
    for (const Workload& workload : all_workloads()) {
      if (std::ranges::count(workload.skeletons, skeleton) == 0) continue;
      const bool leads = workload.leads && workload.skeletons[0] == skeleton && each >= sizes[1];
      cases.push_back(std::make_unique<DeviceCase>(workload, each, leads, others));
    }
  }
  return cases;
}

}  // namespace ossicle::command::tune
