#include <algorithm>
#include <cstdio>
#include <exception>

#include <ossicle/context.hpp>

#include "measure.hpp"
#include "options.hpp"
#include "report.hpp"
#include "rows/rows.hpp"
#include "tuning.hpp"

namespace bench {
namespace {

std::vector<Row> chosen_rows(const Options& options) {
  std::vector<Row> rows;
  for (const auto& [place, family] : Family::all()) {
    rows.insert(rows.end(), family.begin(), family.end());
  }
  const bool needs_ceiling = std::any_of(rows.begin(), rows.end(), [&](const Row& row) {
    return row.kind == Row::bandwidth && options.filter(row.name);
  });
  std::erase_if(rows, [&](const Row& row) {
    return !options.filter(row.name) && !(row.kind == Row::ceiling && needs_ceiling);
  });
  if (rows.empty()) throw UsageError("--filter matches no row; --list names them");
  return rows;
}

/// The peers use one device, so Ossicle does too.
ossicle::Context chosen_context(const Options& options) {
  const ossicle::Context context{options.device};
  if (context.device_count() == 1) return context;
  if (!options.device.empty()) {
    throw UsageError("--device: '" + options.device + "' is several devices; name one, such as " +
                     context.devices().front().selector);
  }
  return ossicle::Context{context.devices().front().selector};
}

std::vector<std::size_t> chosen_sizes(const Options& options, const ossicle::DeviceInfo& device) {
  if (!options.sizes.empty()) return options.sizes;
  if (device.kind == ossicle::DeviceKind::gpu) return {1 << 28, 100'000'007, 100'000};
  return {1 << 26, 25'000'009, 100'000};
}

Outcome run_row(const Row& row, Data& data, const Peers& peers, const Options& options) {
  try {
    Contest contest = row.set_up(data, peers);
    if (options.tuning) race_shipped_values(contest, ossicle::Context::current().devices().front());
    return {row.name, contest.elements, contest.bytes, 0, measure(contest, options.rounds)};
  } catch (const std::exception& error) {
    return {row.name, data.size(), 0, 0, {{.name = "Ossicle", .error = error.what()}}};
  }
}

double best_peer_rate(const Outcome& outcome) {
  double best = 0;
  for (const Timing& peer : std::span(outcome.timings).subspan(1)) {
    if (peer.error.empty())
      best = std::max(best, static_cast<double>(outcome.bytes) / peer.seconds);
  }
  return best;
}

bool failed(const Outcome& outcome) {
  return std::any_of(outcome.timings.begin(), outcome.timings.end(),
                     [](const Timing& timing) { return !timing.error.empty(); });
}

int run(const Options& options) {
  if (options.help) {
    std::fputs(usage().c_str(), stdout);
    return 0;
  }
  const std::vector<Row> rows = chosen_rows(options);
  if (options.list) {
    for (const Row& row : rows) std::printf("%-22s %s\n", row.name, row.description);
    return 0;
  }

  const ossicle::Context context = chosen_context(options);
  const ossicle::Context::Scope use{context};
  const ossicle::DeviceInfo& device = context.devices().front();
  std::vector<std::string> remarks;
  const Peers peers = peers_on(device, remarks);
  if (const std::string tuned = tuning_remark(device); !tuned.empty()) remarks.push_back(tuned);
  std::FILE* table = options.json ? stderr : stdout;
  print_heading(table, device, remarks);

  std::vector<Outcome> outcomes;
  const auto run_rows = [&](std::size_t size, bool latency) {
    Data data(size);
    double ceiling = 0;
    for (const Row& row : rows) {
      if ((row.kind == Row::latency) != latency) continue;
      Outcome& outcome = outcomes.emplace_back(run_row(row, data, peers, options));
      if (row.kind == Row::ceiling) ceiling = best_peer_rate(outcome);
      if (row.kind == Row::ceiling || row.kind == Row::bandwidth) outcome.ceiling = ceiling;
      print_lines(table, outcome);
    }
  };
  for (const std::size_t size : chosen_sizes(options, device)) run_rows(size, false);
  run_rows(Row::latency_size, true);

  if (options.json) print_json(stdout, device, remarks, outcomes);
  return std::any_of(outcomes.begin(), outcomes.end(), failed) ? 1 : 0;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    return bench::run(bench::parse_options(argc, argv));
  } catch (const bench::UsageError& error) {
    std::fprintf(stderr, "ossicle-bench: %s\nTry 'ossicle-bench --help'.\n", error.what());
    return 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "ossicle-bench: %s\n", error.what());
    return 1;
  }
}
