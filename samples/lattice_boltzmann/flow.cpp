#include "flow.hpp"

namespace flow {
namespace {

template <class Real>
ossicle::Source function(const Lattice& lattice, const Physics& physics, const char* name) {
  constexpr bool doubles = std::is_same_v<Real, double>;
  ossicle::Source source = source_for(lattice, doubles, physics.profiled);
  return source.uses<Summary>().entry(name);
}

ossicle::Border border_for(const Physics& physics) {
  return physics.periodic ? ossicle::Border::wrap : ossicle::Border::clamp;
}

}  // namespace

template <class Real, int Rank>
Flow<Real, Rank>::Flow(const Lattice& lattice, const Physics& physics,
                       const Grid<Material, Rank>& materials, const Grid<float4, Rank>& start)
    : midway_(function<Real>(lattice, physics, "midway"), {.reach = 1}),
      settle_(function<Real>(lattice, physics, "settle")),
      advance_(function<Real>(lattice, physics, "advance"), {.border = border_for(physics)}),
      display_(function<Real>(lattice, physics, "display")),
      push_(function<Real>(lattice, physics, "push"), {.border = border_for(physics)}),
      summarise_(function<Real>(lattice, physics, "summarise")),
      join_(function<Real>(lattice, physics, "join")),
      physics_(physics),
      populations_(advance_.field_count()) {
  const ossicle::Stencil<Links(Material)> link{function<Real>(lattice, physics, "link"),
                                               {.border = border_for(physics)}};
  links_ = link(materials);
  restart(start);
}

template <class Real, int Rank>
void Flow<Real, Rank>::restart(const Grid<float4, Rank>& start) {
  for (std::size_t i = 0; i < populations_.size(); ++i) {
    const Grid<float4, Rank> between =
        physics_.profiled ? midway_(start, links_, i) : Grid<float4, Rank>();
    settle_(ossicle::out(populations_[i]), physics_.profiled ? between : start, links_, i,
            physics_.speed);
  }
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

template <class Real, int Rank>
float4 Flow<Real, Rank>::force() const {
  return add_(push_(populations_, links_)).value();
}

template class Flow<float, 2>;
template class Flow<float, 3>;
template class Flow<double, 2>;
template class Flow<double, 3>;

}  // namespace flow
