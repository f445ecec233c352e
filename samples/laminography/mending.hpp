#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "geometry.hpp"

namespace laminography {

/// The flat and dark field, row after row. Both are empty for pictures that are not corrected.
struct Fields {
  std::vector<float> flat, dark;
};

/// Gives each pixel without a usable value the mean of its neighbours that have one, working
/// inwards from the rim of a larger patch. A value is unusable if it is not finite. With fields, it
/// is the transmission that is averaged, and one that has no logarithm is unusable too: at a dead
/// pixel, whose flat is no brighter than its dark, or where no light came through.
class Mender {
 public:
  Mender(std::size_t pictures, std::size_t rows, std::size_t columns, Fields fields = {});

  /// The fields to correct the mended pictures with. A dead pixel has a flat of 1 and a dark of 0.
  const Fields& fields() const { return fields_; }

  /// Gets some rows of a picture through `read`, and mends them. Which rows are asked for makes no
  /// difference to a pixel. Threads may do so for different pictures. Returns false if the whole
  /// picture has no usable value.
  bool read(std::size_t picture, Rows rows, float* to,
            const std::function<void(Rows, float*)>& read);

  /// Of the pixels that have been read, each counted once.
  std::size_t mended() const;

 private:
  /// The value to average, or NaN. `place` counts from the picture's first pixel.
  float usable(float value, std::size_t place) const;

  std::size_t rows_, columns_;
  Fields fields_;
  std::vector<std::uint8_t> is_dead_;
  /// For each picture that needed mending, a count for each row.
  std::vector<std::vector<std::uint32_t>> counts_;
};

}  // namespace laminography
