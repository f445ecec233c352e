// Once its indices are checked, a gather is a pure Map, and is deferred and fused like any other.

#include <ossicle/rearrange.hpp>

#include <map>

#include "graph/execute.hpp"
#include "map/map.hpp"
#include "rearrange/rearrange.hpp"

namespace ossicle::skeletons {
namespace {

/// The Map for all elements of one size and alignment, and all indices of one size.
class Lookup {
 public:
  Lookup(const Type& element, const Type& index)
      : element_{Type::Kind::opaque, {}, 1, element.size, element.alignment, "Element", {}} {
    const std::size_t word = std::min<std::size_t>(element.alignment, 16);
    Source source = R"(typedef struct { WORD words[WORDS]; } Element;
      Element element(INDEX index, global const void* source) {
        return ((global const Element*)source)[index];
      })";
    source.unchecked()
        .define("WORD", word == 16 ? "uint4" : unsigned_of(word).name)
        .define("WORDS", element.size / word)
        .define("INDEX", index.name);
    function_ = std::make_shared<graph::Function>("gather", source,
                                                  detail::Signature{{&element_}, false, {&index}});
  }

  static const std::shared_ptr<const graph::Function>& of(const Type& element, const Type& index) {
    static auto* const known = new std::map<std::array<std::size_t, 3>, Lookup>;
    const std::array key{element.size, element.alignment, index.size};
    return known->try_emplace(key, element, unsigned_of(index.size)).first->second.function_;
  }

 private:
  Type element_;
  std::shared_ptr<const graph::Function> function_;
};

}  // namespace
}  // namespace ossicle::skeletons

namespace ossicle::detail {

void gather(const Argument& result, const Argument& source, const Argument& indices) {
  graph::together(graph::Talks::always, [&] {
    static const auto* const operation =
        new auto(std::make_shared<const graph::Function>("gather"));
    const Arguments outputs(&result, 1);
    {
      // So that a mistake is reported by its place in the caller's arguments.
      const runtime::Lock lock;
      graph::bind(*operation, outputs, std::array{source, indices}, 2, 0,
                  {.result_shape = *indices.shape, .any_shapes = true});
    }
    skeletons::check_indices(**operation, indices, source.shape->size());

    // Every device sees the whole source, whatever its distribution.
    const Placement anywhere;
    Argument table = source;
    table.placement = &anywhere;
    const runtime::Lock lock;
    graph::submit_elementwise(graph::bind(skeletons::Lookup::of(*source.type, *indices.type),
                                          outputs, std::array{indices, table}, 1, 0),
                              outputs, skeletons::plan_map);
  });
}

}  // namespace ossicle::detail
