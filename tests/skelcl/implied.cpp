// Uses what SkelCL's programs get without asking. headers.sh compiles it with and without NDEBUG.

#include <SkelCL/Vector.h>

double use_without_including(const char* path) {
  std::ifstream file(path);
  const skelcl::Vector<float> values(std::strlen(path));
  [[maybe_unused]] const auto start = std::chrono::steady_clock::now();
  ONLY_IN_DEBUG(const bool is_open = file.is_open();)
  ASSERT(is_open);
  ASSERT_MESSAGE(is_open, "cannot open %s", path);
  LOG_DEBUG(is_open);
  LOG_DEBUG_INFO(is_open);
  LOG_INFO(std::setw(8), std::complex<float>(1, 2));
  return std::sqrt(std::accumulate(values.begin(), values.end(), 0.0));
}
