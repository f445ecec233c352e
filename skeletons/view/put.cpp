// Writing through any index map, by a Map that has the target as an extra argument.

#include <ossicle/detail/viewing.hpp>

#include "common/own_calls.hpp"
#include "ir/index_map.hpp"
#include "runtime/process.hpp"
#include "support/text.hpp"

namespace ossicle::detail {

void Viewing::put(const Argument& input) const {
  const Shape& shape = *input.shape;
  if (shape.size() == 0) return;
  const IndexMap map = graph::simplified(map_);
  const runtime::Lock lock;
  skeletons::Intermediates made;
  const skeletons::StandIn& element = skeletons::StandIn::of(source_->type());
  Argument target = writing(*source_);
  target.type = &element.type;
  const Type& position = skeletons::unsigned_for(shape.size());
  std::vector arguments{input, made.positions(shape, position), target, argument(map.offset)};
  std::string parameters, steps;
  for (std::size_t k = map.axes.size(); k-- > 0;) {
    arguments.insert(arguments.end(), {argument(map.axes[k].extent), argument(map.axes[k].stride)});
    parameters += text(", ", position.name, " extent", k, ", Index stride", k);
    steps += k > 0 ? text("place += i % extent", k, " * stride", k, "; i /= extent", k, "; ")
                   : "place += i * stride0; ";
  }
  const Signature signature{{}, false, {&element.type, &position}};
  skeletons::apply(
      skeletons::own_function("view",
                              text(element.declaration, "void put(Element value, ", position.name,
                                   " i, global Element* target, Index place", parameters, ") { ",
                                   steps, "target[place] = value; }"),
                              signature),
      {}, arguments);
}

}  // namespace ossicle::detail
