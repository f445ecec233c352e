#include "common/on_host.hpp"

#include <atomic>
#include <cstring>
#include <system_error>
#include <thread>

namespace ossicle::skeletons {
namespace {

// A band of so many rows is filled so many columns at a time, so that a transposed source's lines
// are used up while they are in the cache.
constexpr std::size_t side = 64;
constexpr std::size_t most_threads = 16;

class Rearranger {
 public:
  /// Both pointers are to the beginnings of the ranges.
  Rearranger(const graph::IndexMap& map, std::byte* to, Range written, const std::byte* from,
             Range read, std::size_t size)
      : map_(map),
        to_(to),
        written_(written),
        from_(from),
        first_read_(read.begin),
        size_(size),
        width_(map.axes.back().extent),
        next_row_(written.begin / width_) {}

  /// Any number of threads may share the work.
  void run() {
    const std::size_t end = divide_up(written_.end, width_);
    for (std::size_t first = 0; (first = next_row_.fetch_add(side)) < end;) {
      const Range rows{first, std::min(first + side, end)};
      size_ == 1   ? fill<1>(rows)
      : size_ == 4 ? fill<4>(rows)
      : size_ == 8 ? fill<8>(rows)
                   : fill<0>(rows);
    }
  }

 private:
  std::size_t source_of(std::size_t row) const {
    std::size_t place = map_.offset;
    for (auto axis = map_.axes.rbegin() + 1; axis != map_.axes.rend(); ++axis) {
      place += row % axis->extent * static_cast<std::size_t>(axis->stride);
      row /= axis->extent;
    }
    return place;
  }

  template <std::size_t KnownSize>
  void fill(Range rows) const {
    const std::size_t size = KnownSize != 0 ? KnownSize : size_;
    const auto stride = static_cast<std::size_t>(map_.axes.back().stride);
    for (std::size_t column = 0; column < width_; column += side) {
      for (std::size_t row = rows.begin; row < rows.end; ++row) {
        const std::size_t start = row * width_, source = source_of(row) - first_read_;
        const Range own =
            intersection({start + column, start + std::min(column + side, width_)}, written_);
        for (std::size_t i = own.begin; i < own.end; ++i) {
          std::memcpy(to_ + (i - written_.begin) * size,
                      from_ + (source + (i - start) * stride) * size, size);
        }
      }
    }
  }

  const graph::IndexMap& map_;
  std::byte* to_;
  Range written_;
  const std::byte* from_;
  std::size_t first_read_;
  std::size_t size_;
  std::size_t width_;
  std::atomic<std::size_t> next_row_;
};

}  // namespace

void rearrange_on_host(graph::Value& result, std::size_t size, graph::Value& source,
                       const graph::IndexMap& map) {
  const Range written = result.held(size), read = graph::reach_of(map, written);
  if (written.empty()) return;
  source.check();
  const std::byte* from = source.on_host(read, graph::Access::read);
  Rearranger rearranger(map, result.on_host(written, graph::Access::overwrite), written, from, read,
                        result.storage.element_size());
  result.close_host_access();
  std::vector<std::jthread> helpers;
  try {
    while (helpers.size() + 1 <
           std::min<std::size_t>(std::thread::hardware_concurrency(), most_threads)) {
      helpers.emplace_back(&Rearranger::run, &rearranger);
    }
  } catch (const std::system_error&) {
    return rearranger.run();  // with the threads that the system has given
  }
  rearranger.run();
}

}  // namespace ossicle::skeletons
