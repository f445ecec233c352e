#pragma once

#include <cstddef>

#include <ossicle/index.hpp>

#include <SkelCL/Index.h>
#include <SkelCL/detail/Container.h>

namespace skelcl {

/// 0, 1, 2 and so on, with no storage behind them.
template <>
class Vector<Index> : public detail::Distributed<Vector<Index>> {
 public:
  using value_type = Index;
  using size_type = std::size_t;

  Vector(size_type count, const detail::Distribution<Vector>& initial = {})
      : Distributed(initial), indices_(ossicle::indices(count)) {}

  size_type size() const { return indices_.size(); }
  Index operator[](size_type index) const { return index; }
  Index at(size_type index) const { return detail::checked("index", index, size()); }
  Index front() const { return at(0); }
  Index back() const { return front() + size() - 1; }

  const ossicle::Indices<1>& native() const { return indices_; }

 private:
  friend class Distributed;
  friend class detail::Call;

  std::size_t slabs() const { return size(); }
  void redistribute(const detail::Layout& /*layout*/) const {}

  ossicle::Indices<1> indices_;
};

using IndexVector = const Vector<Index>;

}  // namespace skelcl
