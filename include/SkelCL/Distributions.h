#pragma once

#include <memory>
#include <utility>

#include <SkelCL/detail/Distribution.h>

namespace skelcl::distribution {

template <class C>
std::unique_ptr<detail::Distribution<C>> Single(
    const C& /*container*/,
    const std::shared_ptr<detail::Device>& only = detail::globalDeviceList.front()) {
  return std::make_unique<detail::SingleDistribution<C>>(only);
}

template <class C>
std::unique_ptr<detail::Distribution<C>> Block(const C& /*container*/) {
  return std::make_unique<detail::BlockDistribution<C>>();
}

/// Reading it gives the first device's copy. With `combine` it gives the last device's, and then
/// `combine(device i's, that)` for i = 0, 1 and so on.
template <class C>
std::unique_ptr<detail::Distribution<C>> Copy(
    const C& /*container*/, detail::Combine<detail::Element<C>> combine = nullptr) {
  return std::make_unique<detail::CopyDistribution<C>>(detail::globalDeviceList,
                                                       std::move(combine));
}

template <class C>
std::unique_ptr<detail::Distribution<C>> OL(const C& /*container*/) {
  return std::make_unique<detail::OLDistribution<C>>();
}

template <class C>
void setSingle(const C& container,
               const std::shared_ptr<detail::Device>& only = detail::globalDeviceList.front()) {
  container.setDistribution(Single(container, only));
}

template <class C>
void setBlock(const C& container) {
  container.setDistribution(Block(container));
}

template <class C>
void setCopy(const C& container, detail::Combine<detail::Element<C>> combine = nullptr) {
  container.setDistribution(Copy(container, std::move(combine)));
}

template <class C>
void setOL(const C& container) {
  container.setDistribution(OL(container));
}

}  // namespace skelcl::distribution
