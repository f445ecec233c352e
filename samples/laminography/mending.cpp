#include "mending.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace laminography {
namespace {

/// Fills the NaNs that lie within `depth` pixels of a value, layer by layer.
void fill_gaps(std::vector<float>& values, std::size_t columns, std::size_t depth) {
  const std::size_t rows = values.size() / columns;
  const auto around = [&](std::size_t place, const auto& visit) {
    const std::size_t row = place / columns, column = place % columns;
    for (std::size_t y = row > 0 ? row - 1 : 0; y < std::min(row + 2, rows); ++y) {
      for (std::size_t x = column > 0 ? column - 1 : 0; x < std::min(column + 2, columns); ++x) {
        visit(y * columns + x);
      }
    }
  };
  std::vector<std::size_t> candidates;
  for (std::size_t place = 0; place < values.size(); ++place) {
    if (std::isnan(values[place])) candidates.push_back(place);
  }
  for (; depth > 0 && !candidates.empty(); --depth) {
    std::vector<std::pair<std::size_t, float>> layer;
    for (const std::size_t place : candidates) {
      double sum = 0, count = 0;
      around(place, [&](std::size_t other) {
        if (std::isnan(values[other])) return;
        sum += values[other];
        ++count;
      });
      if (count > 0) layer.emplace_back(place, static_cast<float>(sum / count));
    }
    for (const auto& [place, mean] : layer) values[place] = mean;
    candidates.clear();
    for (const auto& filled : layer) {
      around(filled.first, [&](std::size_t other) {
        if (std::isnan(values[other])) candidates.push_back(other);
      });
    }
    std::ranges::sort(candidates);
    candidates.erase(std::unique(candidates.begin(), candidates.end()), candidates.end());
  }
}

}  // namespace

Mender::Mender(std::size_t pictures, std::size_t rows, std::size_t columns, Fields fields)
    : rows_(rows),
      columns_(columns),
      fields_(std::move(fields)),
      is_dead_(fields_.flat.size()),
      counts_(pictures) {
  for (std::size_t place = 0; place < is_dead_.size(); ++place) {
    if (fields_.flat[place] > fields_.dark[place]) continue;
    is_dead_[place] = 1;
    fields_.flat[place] = 1;
    fields_.dark[place] = 0;
  }
}

float Mender::usable(float value, std::size_t place) const {
  if (!is_dead_.empty()) {
    const float dark = fields_.dark[place];
    if (is_dead_[place] != 0 || value <= dark) return NAN;
    value = (value - dark) / (fields_.flat[place] - dark);
  }
  return std::isfinite(value) ? value : NAN;
}

bool Mender::read(std::size_t picture, Rows rows, float* to,
                  const std::function<void(Rows, float*)>& read) {
  read(rows, to);
  const std::size_t start = rows.first * columns_, size = rows.count * columns_;
  std::vector<std::size_t> gaps;
  for (std::size_t i = 0; i < size; ++i) {
    if (std::isnan(usable(to[i], start + i))) gaps.push_back(start + i);
  }
  if (gaps.empty()) return true;

  // A pixel that lies `margin` from a value depends on nothing further away.
  for (std::size_t margin = 1;; margin *= 4) {
    const std::size_t top = rows.first - std::min(margin, rows.first);
    const std::size_t below = rows.first + rows.count, end = std::min(below + margin, rows_);
    const std::size_t origin = top * columns_;
    std::vector<float> values((end - top) * columns_);
    if (top < rows.first) read({top, rows.first - top}, values.data());
    std::copy_n(to, size, &values[start - origin]);
    if (below < end) read({below, end - below}, &values[start + size - origin]);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = usable(values[i], origin + i);

    const bool is_whole = end - top == rows_;
    fill_gaps(values, columns_, is_whole ? SIZE_MAX : margin);
    if (std::ranges::any_of(gaps, [&](auto place) { return std::isnan(values[place - origin]); })) {
      if (is_whole) return false;
      continue;
    }
    std::vector<std::uint32_t>& counts = counts_[picture];
    counts.resize(rows_);
    std::fill_n(&counts[rows.first], rows.count, 0);
    for (const std::size_t place : gaps) {
      const float value = values[place - origin];
      to[place - start] =
          is_dead_.empty() ? value : std::lerp(fields_.dark[place], fields_.flat[place], value);
      ++counts[place / columns_];
    }
    return true;
  }
}

std::size_t Mender::mended() const {
  std::size_t total = 0;
  for (const auto& counts : counts_) total = std::accumulate(counts.begin(), counts.end(), total);
  return total;
}

}  // namespace laminography
