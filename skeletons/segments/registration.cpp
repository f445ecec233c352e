#include <ossicle/detail/registry.hpp>
#include <ossicle/segments.hpp>

namespace ossicle::detail::registry {
namespace {

template <Vector<Index> (Segmentation::*Make)() const,
          Segmentation::From From = Segmentation::From::offsets>
Prepared listing(const Request& /*request*/) {
  return {{{&type_of<Index>(), 1}}, [](Arguments outputs, Arguments arguments) {
            Vector<Index> list = (Segmentation(arguments[0], From).*Make)();
            *outputs[0].target = std::move(array_of(list));
          }};
}

std::vector<Operation> describe() {
  Input sizes = offsets_input;
  sizes.name = "sizes";
  return {{.name = "segments.offsets",
           .help = "Gives the offsets of segments with these sizes.",
           .inputs = {sizes},
           .construct = listing<&Segmentation::offsets, Segmentation::From::sizes>},
          {.name = "segments.owners",
           .help = "Gives each element's segment.",
           .inputs = {offsets_input},
           .construct = listing<&Segmentation::owners>},
          {.name = "segments.places",
           .help = "Gives each element's place within its segment.",
           .inputs = {offsets_input},
           .construct = listing<&Segmentation::places>}};
}

const Registration registration{describe};

}  // namespace

Segmentation take_segments(std::vector<Argument>& arguments) {
  const Argument& given = arguments[1];
  const Segmentation segments = given.kind == Argument::Kind::value
                                    ? *static_cast<const Segmentation*>(given.value)
                                    : Segmentation(given, Segmentation::From::offsets);
  arguments.erase(arguments.begin() + 1);
  return segments;
}

}  // namespace ossicle::detail::registry
