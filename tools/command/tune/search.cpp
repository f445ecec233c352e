#include "search.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "support/text.hpp"

namespace ossicle::command::tune {
namespace {

using detail::TuningSetting;

/// Times closer than this count as equal.
constexpr double margin = 1.02;
constexpr std::size_t screening_rounds = 3;
/// A gain must show in all rounds but one, which equals manage once in fifty times.
constexpr std::size_t duel_rounds = 9;
constexpr std::size_t most_sweeps = 2;

struct OutOfTime {};

struct Gains {
  double least = HUGE_VAL;
  double most = 0;
  std::string best_case;
  double log_sum = 0;

  void add(double gain, const Case& in) {
    if (gain > most) best_case = in.name();
    most = std::max(most, gain);
    least = std::min(least, gain);
    log_sum += std::log(gain);
  }
  std::string range() const { return text(spelled(least), " to ", spelled(most)); }
};

std::size_t value_of(const TuningSetting& parameter, const Values& values) {
  const auto found = values.find(parameter.name);
  return found != values.end() ? found->second : parameter.shipped;
}

Values with(Values values, const TuningSetting& parameter, std::size_t value) {
  values[parameter.name] = value;
  if (value == parameter.shipped) values.erase(parameter.name);
  return values;
}

class Search {
 public:
  Search(const std::vector<TuningSetting>& parameters, const Cases& cases, Observer& observer)
      : parameters_(parameters), cases_(cases), observer_(observer) {}

  Finding run() {
    try {
      Values start;
      for (const TuningSetting& parameter : parameters_) {
        start = with(start, parameter, parameter.value);
      }
      if (start.empty() || !challenge(start)) found_.values.emplace();
      sweep();
      found_.finished = true;
    } catch (const OutOfTime&) {
      found_.finished = false;
    }
    return found_;
  }

 private:
  /// Goes round the parameters until each has been tried beside the others' best values.
  void sweep() {
    const std::size_t count = parameters_.size();
    for (std::size_t step = 0, end = count; step < end; ++step) {
      done_ = std::max(done_, static_cast<double>(step) / static_cast<double>(end));
      if (improve(parameters_[step % count])) end = std::min(step + count, most_sweeps * count);
    }
  }

  bool improve(const TuningSetting& parameter) {
    subject_ = parameter.name;
    std::multimap<double, Values, std::greater<>> promising;
    for (const std::size_t candidate : parameter.candidates) {
      Values values = with(best_, parameter, candidate);
      if (values == best_ || values.empty()) continue;
      const std::optional<Gains> gains = screen(values);
      if (gains && gains->most > margin && gains->log_sum > 0) {
        promising.emplace(gains->log_sum, std::move(values));
      }
    }
    return std::ranges::any_of(promising, [&](const auto& pair) { return challenge(pair.second); });
  }

  /// A quick look at the cases that lead.
  std::optional<Gains> screen(const Values& values) {
    Gains gains;
    for (Case* each : affected(values, best_, true)) {
      if (!is_right(*each, values)) return std::nullopt;
      gains.add(median(ratios(*each, values, best_, screening_rounds)), *each);
    }
    if (gains.most > 0) observer_.measured(values, text("at first sight ", gains.range()));
    return gains;
  }

  /// Whoever is picked as the fastest of many has had luck, so all is measured anew.
  bool challenge(const Values& values) {
    if (!duel(values, best_)) return false;
    const std::optional<Gains> gains = duel(values, {});
    if (!gains) return false;
    best_ = values;
    found_ = {values, gains->least, gains->most, gains->best_case};
    return true;
  }

  /// The gains, if `values` win.
  std::optional<Gains> duel(const Values& values, const Values& rival) {
    const auto lose = [&](const std::string& why) {
      observer_.measured(values, why);
      return std::nullopt;
    };
    Gains gains;
    bool faster = false;
    for (const bool leading : {true, false}) {
      for (Case* each : affected(values, rival, leading)) {
        if (!is_right(*each, values)) return std::nullopt;
        std::vector<double> all = ratios(*each, values, rival, duel_rounds);
        const auto wins = std::ranges::count_if(all, [](double gain) { return gain > margin; });
        faster = faster || std::cmp_greater_equal(wins + 1, duel_rounds);
        // Among many cases, noise would make some look slower.
        if (median(all) * margin < 1) all = ratios(*each, values, rival, 2 * duel_rounds, all);
        if (median(all) * margin < 1) return lose(text(spelled(median(all)), " in ", each->name()));
        gains.add(median(all), *each);
      }
      if (!faster || gains.log_sum <= 0) return lose("no clear gain");
    }
    observer_.measured(values, text(gains.range(), " against ", spelled(rival)));
    return gains;
  }

  /// Appends the rival's time over that of `values`, for turns that are taken in changing order.
  std::vector<double> ratios(Case& in, const Values& values, const Values& rival,
                             std::size_t rounds, std::vector<double> all = {}) {
    for (std::size_t round = 0; round < rounds; ++round) {
      proceed();
      const bool opens = round % 2 == 0;
      const double first = in.seconds(opens ? values : rival);
      const double second = in.seconds(opens ? rival : values);
      all.push_back(opens ? second / first : first / second);
    }
    return all;
  }

  std::vector<Case*> affected(const Values& one, const Values& other, bool leading) {
    std::vector<Case*> found;
    for (const std::unique_ptr<Case>& each : cases_) {
      if (each->leads() != leading) continue;
      proceed();
      const auto matters = [&](const TuningSetting& parameter) {
        return value_of(parameter, one) != value_of(parameter, other) &&
               each->depends_on(parameter.name);
      };
      if (std::ranges::any_of(parameters_, matters)) found.push_back(each.get());
    }
    return found;
  }

  bool is_right(Case& in, const Values& values) {
    proceed();
    const auto [known, is_new] = right_.try_emplace({&in, values});
    if (is_new) {
      const std::string fault = in.fault(values);
      known->second = fault.empty();
      if (!fault.empty()) observer_.failed(values, text(in.name(), ": ", fault));
    }
    return known->second;
  }

  void proceed() const {
    if (!observer_.proceed(subject_, done_)) throw OutOfTime();
  }

  const std::vector<TuningSetting>& parameters_;
  const Cases& cases_;
  Observer& observer_;
  std::map<std::pair<const Case*, Values>, bool> right_;
  Values best_;
  Finding found_;
  std::string subject_ = "the stored values";
  double done_ = 0;
};

}  // namespace

Finding search(const std::vector<TuningSetting>& parameters, const Cases& cases,
               Observer& observer) {
  return Search(parameters, cases, observer).run();
}

std::string spelled(const Values& values) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : values) pairs.push_back(text(name, '=', value));
  return pairs.empty() ? "the shipped values" : join(pairs, " ");
}

std::string spelled(double gain) {
  const long hundredths = std::lround(100 * gain);
  return text(hundredths / 100, '.', hundredths / 10 % 10, hundredths % 10);
}

double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
}

}  // namespace ossicle::command::tune
