#pragma once

#include <string>

#include <ossicle/matrix.hpp>

namespace laminography {

/// The mean slope, weighted by itself. Blur lowers it, and so do the arcs that a wrong axis draws
/// in half a turn, which leave the sum of the squared slopes as it is.
double sharpness(const ossicle::Matrix<float>& plane);

/// Writes a grey PNG file. The darkest and the brightest thousandth of the values are clipped.
void write_preview(const std::string& path, const ossicle::Matrix<float>& plane);

}  // namespace laminography
