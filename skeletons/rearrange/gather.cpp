// A gather is a Map that looks its indices up, and is checked, deferred and fused like any other.

#include <ossicle/rearrange.hpp>

#include <map>

#include "common/each.hpp"
#include "function/faults.hpp"
#include "rearrange/rearrange.hpp"
#include "schedule/submit.hpp"

namespace ossicle::skeletons {
namespace {

/// The Map for all elements of one size and alignment, and all indices of one type.
class Lookup {
 public:
  Lookup(const Type& element, const Type& index)
      : index_(index), element_{Type::Kind::opaque, {},        1, element.size,
                                element.alignment,  "Element", {}} {
    const std::size_t word = std::min<std::size_t>(element.alignment, 16);
    Source source =
        std::string(graph::own_source) +
        "typedef struct { WORD words[WORDS]; } Element; "
        "Element element(INDEX index, global const Element* source) { return source[index]; }";
    source.define("WORD", word == 16 ? "uint4" : unsigned_of(word).name)
        .define("WORDS", element.size / word)
        .define("INDEX", index.name);
    function_ = std::make_shared<graph::Function>("gather", source,
                                                  detail::Signature{{&element_}, false, {&index_}});
  }

  static const Lookup& of(const Type& element, const Type& index) {
    static auto* const known = new std::map<std::array<std::size_t, 3>, Lookup>;
    const std::array key{element.size, element.alignment, static_cast<std::size_t>(index.number)};
    return known->try_emplace(key, element, index).first->second;
  }

  const Type& element() const { return element_; }
  const std::shared_ptr<const graph::Function>& function() const { return function_; }

 private:
  Type index_;
  Type element_;
  std::shared_ptr<const graph::Function> function_;
};

}  // namespace
}  // namespace ossicle::skeletons

namespace ossicle::detail {

void gather(const Argument& result, const Argument& source, const Argument& indices) {
  graph::together(graph::Talks::if_needed, [&] {
    static const auto* const operation =
        new auto(std::make_shared<const graph::Function>("gather"));
    const runtime::Lock lock;
    const Arguments outputs(&result, 1);
    if (indices.array == nullptr || !indices.array->is_unsized()) {
      // So that a mistake is reported by its place in the caller's arguments.
      graph::bind(*operation, outputs, std::array{source, indices}, 2, 0,
                  {.result_shape = *indices.shape, .any_shapes = true});
    }
    // These need no look at the devices.
    if (indices.array == nullptr || source.shape->size() == 0) {
      skeletons::check_indices(**operation, indices, source.shape->size());
    }

    // Every device sees the whole source, whatever its distribution.
    const skeletons::Lookup& lookup = skeletons::Lookup::of(*source.type, *indices.type);
    const Placement anywhere;
    Argument table = source;
    table.placement = &anywhere;
    table.type = &lookup.element();
    graph::submit(
        graph::make_recycled<skeletons::EachNode>(graph::bind(
            lookup.function(), outputs, std::array{indices, table}, 1, 0, {.takes_unsized = true})),
        outputs);
  });
}

}  // namespace ossicle::detail
