#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <ossicle/detail/tuning.hpp>

// The search for one skeleton's values. It knows nothing of devices or clocks.

namespace ossicle::command::tune {

/// Only those that differ from the shipped ones.
using Values = detail::TuningValues;

/// One workload at one length.
class Case {
 public:
  virtual ~Case() = default;

  virtual std::string name() const = 0;
  /// The search looks for gains in the cases that lead. The others must only not lose.
  virtual bool leads() const = 0;
  virtual bool depends_on(const std::string& parameter) = 0;
  /// Why the result with these values is wrong or missing; empty if it is right.
  virtual std::string fault(const Values& values) = 0;
  virtual double seconds(const Values& values) = 0;
};

using Cases = std::vector<std::unique_ptr<Case>>;

class Observer {
 public:
  virtual ~Observer() = default;

  /// Comes before each step, with the part of the search that is done. False ends the search.
  virtual bool proceed(const std::string& subject, double done) = 0;
  virtual void measured(const Values& values, const std::string& verdict) = 0;
  virtual void failed(const Values& values, const std::string& fault) = 0;
};

struct Finding {
  /// Nothing if the search ended before it had judged the values that it started from.
  std::optional<Values> values;
  /// The shipped values' time over theirs, in the cases that gained least and most.
  double least_gain = 1;
  double most_gain = 1;
  std::string best_case;
  bool finished = false;
};

/// Changes one parameter at a time, starting from the values in force if they still win. Whenever
/// it ends, the values found have been right in every case that they affect, and have twice been
/// faster beyond noise in a case that leads, and slower in none.
Finding search(const std::vector<detail::TuningSetting>& parameters, const Cases& cases,
               Observer& observer);

/// Such as `map.chunks=8 map.pack_bytes=64`.
std::string spelled(const Values& values);

/// Such as `1.08`.
std::string spelled(double gain);

double median(std::vector<double> samples);

}  // namespace ossicle::command::tune
