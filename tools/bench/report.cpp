#include "report.hpp"

#include <array>
#include <cmath>
#include <optional>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

namespace bench {
namespace {

namespace json = boost::json;

using Figure = std::optional<double>;

struct Figures {
  Figure microseconds;
  Figure gigabytes_per_second;
  Figure share_of_copy;
  Figure ratio;
  Figure ours_minus_peer;
};

Figures figures_of(const Outcome& outcome, const Timing& timing) {
  Figures figures;
  if (!timing.error.empty()) return figures;
  figures.microseconds = timing.seconds * 1e6;
  if (outcome.bytes > 0) {
    const double rate = static_cast<double>(outcome.bytes) / timing.seconds;
    figures.gigabytes_per_second = rate / 1e9;
    if (outcome.ceiling > 0) figures.share_of_copy = rate / outcome.ceiling;
  }
  const Timing& ours = outcome.timings.front();
  if (&timing != &ours && ours.error.empty()) {
    figures.ratio = timing.seconds / ours.seconds;
    figures.ours_minus_peer = (ours.seconds - timing.seconds) * 1e6;
  }
  return figures;
}

std::string formatted(const char* format, Figure figure, const char* otherwise = "") {
  if (!figure || !std::isfinite(*figure)) return otherwise;
  std::array<char, 64> text{};
  std::snprintf(text.data(), text.size(), format, *figure);
  return text.data();
}

const char* name_of(ossicle::DeviceKind kind) {
  return kind == ossicle::DeviceKind::gpu ? "gpu" : "cpu";
}

void print_columns(std::FILE* file, const std::array<std::string, 9>& cells) {
  constexpr std::array widths{-22, 10, -22, 11, 8, 7, 7, 12, 0};
  std::string line;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const auto width = static_cast<std::size_t>(std::abs(widths[i]));
    const std::string padding(width > cells[i].size() ? width - cells[i].size() : 0, ' ');
    line += widths[i] < 0 ? cells[i] + padding : padding + cells[i];
    line += "  ";
  }
  line.erase(line.find_last_not_of(' ') + 1);
  std::fprintf(file, "%s\n", line.c_str());
}

json::value number_or_null(Figure figure) {
  return figure && std::isfinite(*figure) ? json::value(*figure) : json::value();
}

json::value text_or_null(const std::string& text) {
  return text.empty() ? json::value() : json::value(text);
}

json::object json_of(const Outcome& outcome, const Timing& timing) {
  const Figures figures = figures_of(outcome, timing);
  return {{"name", timing.name},
          {"median_us", number_or_null(figures.microseconds)},
          {"runs", timing.runs},
          {"gb_per_s", number_or_null(figures.gigabytes_per_second)},
          {"share_of_copy", number_or_null(figures.share_of_copy)},
          {"ratio", number_or_null(figures.ratio)},
          {"ours_minus_peer_us", number_or_null(figures.ours_minus_peer)},
          {"note", text_or_null(timing.note)},
          {"error", text_or_null(timing.error)}};
}

json::object json_of(const Outcome& outcome) {
  json::array contenders;
  for (const Timing& timing : outcome.timings) contenders.push_back(json_of(outcome, timing));
  return {{"row", outcome.row},
          {"elements", outcome.elements},
          {"bytes", outcome.bytes},
          {"contenders", contenders}};
}

json::object json_of(const ossicle::DeviceInfo& device) {
  return {{"name", device.name},          {"selector", device.selector},
          {"platform", device.platform},  {"driver", device.driver},
          {"kind", name_of(device.kind)}, {"treated_as", name_of(device.treated_as)}};
}

}  // namespace

void print_heading(std::FILE* file, const ossicle::DeviceInfo& device,
                   const std::vector<std::string>& remarks) {
  std::fprintf(file, "Device: %s (%s), %zu compute units, %s kernel shapes\nDriver: %s, %s\n",
               device.name.c_str(), device.selector.c_str(), device.compute_units,
               name_of(device.treated_as), device.platform.c_str(), device.driver.c_str());
  for (const std::string& remark : remarks) std::fprintf(file, "%s\n", remark.c_str());
  std::fprintf(file,
               "A ratio is the peer's median time over ours: above 1, Ossicle is faster.\n\n");
  print_columns(file, {"row", "elements", "contender", "median, us", "GB/s", "of copy", "ratio",
                       "ours - peer", ""});
}

void print_lines(std::FILE* file, const Outcome& outcome) {
  for (const Timing& timing : outcome.timings) {
    const Figures figures = figures_of(outcome, timing);
    const bool first = &timing == &outcome.timings.front();
    print_columns(file, {first ? outcome.row : "", first ? std::to_string(outcome.elements) : "",
                         timing.name, formatted("%.2f", figures.microseconds, "FAILED"),
                         formatted("%.1f", figures.gigabytes_per_second),
                         formatted("%.2f", figures.share_of_copy), formatted("%.2f", figures.ratio),
                         formatted("%+.2f us", figures.ours_minus_peer),
                         timing.error.empty() ? timing.note : timing.error});
  }
  std::fflush(file);
}

void print_json(std::FILE* file, const ossicle::DeviceInfo& device,
                const std::vector<std::string>& remarks, const std::vector<Outcome>& outcomes) {
  json::array rows;
  for (const Outcome& outcome : outcomes) rows.push_back(json_of(outcome));
  const json::object report{{"device", json_of(device)},
                            {"remarks", json::array(remarks.begin(), remarks.end())},
                            {"rows", rows}};
  std::fprintf(file, "%s\n", json::serialize(report).c_str());
}

}  // namespace bench
