#include "flow.hpp"

namespace flow {
namespace {

template <class Real>
ossicle::Source function(const Lattice& lattice, const char* name) {
  constexpr bool doubles = std::is_same_v<Real, double>;
  ossicle::Source source = source_for(lattice, doubles);
  return source.uses<Summary>().entry(name);
}

ossicle::Border border_for(const Physics& physics) {
  return physics.periodic ? ossicle::Border::wrap : ossicle::Border::clamp;
}

}  // namespace

template <class Real, int Rank>
Flow<Real, Rank>::Flow(const Lattice& lattice, const Physics& physics,
                       const Grid<Material, Rank>& materials, const Grid<float4, Rank>& start)
    : settle_(function<Real>(lattice, "settle")),
      advance_(function<Real>(lattice, "advance"), {.border = border_for(physics)}),
      display_(function<Real>(lattice, "display")),
      summarise_(function<Real>(lattice, "summarise")),
      join_(function<Real>(lattice, "join")),
      physics_(physics),
      populations_(advance_.field_count()) {
  const ossicle::Stencil<Links(Material)> link{function<Real>(lattice, "link"),
                                               {.border = border_for(physics)}};
  links_ = link(materials);
  restart(start);
}

template <class Real, int Rank>
void Flow<Real, Rank>::restart(const Grid<float4, Rank>& start) {
  for (std::size_t i = 0; i < populations_.size(); ++i)
    settle_(ossicle::out(populations_[i]), start, links_, i, physics_.speed);
}

template <class Real, int Rank>
void Flow<Real, Rank>::advance(std::int64_t steps) {
  advance_.iterate(populations_, steps, links_, 1 / physics_.relaxation_time(), physics_.speed);
}

template <class Real, int Rank>
Grid<float4, Rank> Flow<Real, Rank>::moments() const {
  return display_(populations_, links_);
}

template <class Real, int Rank>
Summary Flow<Real, Rank>::summary() const {
  return join_(summarise_(moments())).value();
}

template class Flow<float, 2>;
template class Flow<float, 3>;
template class Flow<double, 2>;
template class Flow<double, 3>;

}  // namespace flow
