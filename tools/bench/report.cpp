#include "report.hpp"

#include <array>
#include <cmath>
#include <optional>

namespace bench {
namespace {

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
  constexpr std::array widths{-19, 10, -22, 11, 8, 7, 7, 12, 0};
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

std::string json_string(const std::string& text) {
  std::string result = "\"";
  for (const char c : text) {
    if (static_cast<unsigned char>(c) < ' ' || c == '"' || c == '\\') {
      std::array<char, 8> escape{};
      std::snprintf(escape.data(), escape.size(), "\\u%04x", static_cast<unsigned char>(c));
      result += escape.data();
    } else {
      result += c;
    }
  }
  return result + '"';
}

std::string json_of(const Outcome& outcome, const Timing& timing) {
  const auto number = [](Figure figure) { return formatted("%.6g", figure, "null"); };
  const auto text = [](const std::string& s) { return s.empty() ? "null" : json_string(s); };
  const Figures figures = figures_of(outcome, timing);
  return "{\"name\": " + text(timing.name) + ", \"median_us\": " + number(figures.microseconds) +
         ", \"runs\": " + std::to_string(timing.runs) +
         ", \"gb_per_s\": " + number(figures.gigabytes_per_second) +
         ", \"share_of_copy\": " + number(figures.share_of_copy) +
         ", \"ratio\": " + number(figures.ratio) +
         ", \"ours_minus_peer_us\": " + number(figures.ours_minus_peer) +
         ", \"note\": " + text(timing.note) + ", \"error\": " + text(timing.error) + "}";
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
  std::fprintf(file,
               "{\n  \"device\": {\"name\": %s, \"selector\": %s, \"platform\": %s, "
               "\"driver\": %s, \"kind\": \"%s\", \"treated_as\": \"%s\"},\n  \"remarks\": [",
               json_string(device.name).c_str(), json_string(device.selector).c_str(),
               json_string(device.platform).c_str(), json_string(device.driver).c_str(),
               name_of(device.kind), name_of(device.treated_as));
  for (const std::string& remark : remarks) {
    std::fprintf(file, "%s%s", &remark == remarks.data() ? "" : ", ", json_string(remark).c_str());
  }
  std::fprintf(file, "],\n  \"rows\": [");
  for (const Outcome& outcome : outcomes) {
    std::fprintf(file, "%s\n    {\"row\": %s, \"elements\": %zu, \"bytes\": %zu, \"contenders\": [",
                 &outcome == outcomes.data() ? "" : ",", json_string(outcome.row).c_str(),
                 outcome.elements, outcome.bytes);
    for (const Timing& timing : outcome.timings) {
      std::fprintf(file, "%s\n      %s", &timing == outcome.timings.data() ? "" : ",",
                   json_of(outcome, timing).c_str());
    }
    std::fprintf(file, "]}");
  }
  std::fprintf(file, "\n  ]\n}\n");
}

}  // namespace bench
