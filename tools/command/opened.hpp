#pragma once

#include <ossicle/accumulate.hpp>
#include <ossicle/all_pairs.hpp>
#include <ossicle/filter.hpp>
#include <ossicle/histogram.hpp>
#include <ossicle/scan.hpp>
#include <ossicle/sort.hpp>
#include <ossicle/stencil.hpp>

namespace ossicle::command {

/// The untyped base of a skeleton, with what its template would use made public.
template <class Base>
struct Opened : Base {
  template <class... Given>
  explicit Opened(const Given&... given) : Base(given...) {}
  using Base::run;
};

struct OpenedReduce : Opened<detail::Reduction> {
  using Opened::Opened;
  using Reduction::run_by_key;
  using Reduction::run_on;
};

struct OpenedScan : Opened<detail::Prefixes> {
  using Opened::Opened;
  using Prefixes::run_by_key;
};

struct OpenedStencil : Opened<detail::Neighbourhoods> {
  using Neighbourhoods::advance;
  using Opened::Opened;
};

}  // namespace ossicle::command
