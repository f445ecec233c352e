#include "rearrange/rearrange.hpp"

#include <bit>

#include <ossicle/detail/rank_access.hpp>
#include <ossicle/reduce.hpp>

#include "support/numbers.hpp"
#include "support/text.hpp"

namespace ossicle::skeletons {
namespace {

/// Reads indices as unsigned, so that negative ones are the largest.
template <class Unsigned>
class Search : detail::Reduction {
 public:
  /// The position of the first index above `last`, if any.
  static std::optional<std::size_t> first_above(const graph::Argument& indices, std::size_t last) {
    static const Search* const search = new Search;
    if (*elements(search->run({&indices, 1})) <= last) return std::nullopt;
    const detail::Array whole = detail::gather_array(*indices.array, std::nullopt);
    const Unsigned* all = elements(whole);
    return std::find_if(all, all + indices.shape->size(), [=](Unsigned i) { return i > last; }) -
           all;
  }

 private:
  Search()
      : Reduction(Source("U largest_index(U a, U b) { return max(a, b); }")
                      .define("U", detail::type_of<Unsigned>().name),
                  detail::type_of<Unsigned>(), nullptr, {}) {}

  static const Unsigned* elements(const detail::Array& array) {
    return reinterpret_cast<const Unsigned*>(array.read());
  }
};

}  // namespace

void check_indices(const graph::Function& operation, const graph::Argument& indices,
                   std::size_t size) {
  const Type& type = *indices.type;
  const auto refuse = [&](std::size_t position) {
    const std::string index =
        indices.array == nullptr
            ? text(position)
            : number_text(type.number, detail::gather_array(*indices.array, std::nullopt).read() +
                                           position * type.size);
    graph::refuse(operation, text("index ", index, ", at position ", position,
                                  ", is out of range for ", count_of(size, "element")));
  };
  if (indices.shape->size() == 0) return;
  if (size == 0) refuse(0);
  if (indices.array == nullptr) {
    if (indices.shape->size() > size) refuse(size);
    return;
  }
  const std::size_t unused_bits = 64 - 8 * type.size + (is_signed_integer(type.number) ? 1 : 0);
  const std::size_t last = std::min(size - 1, ~std::size_t{0} >> unused_bits);
  constexpr std::array searches{
      Search<std::uint8_t>::first_above, Search<std::uint16_t>::first_above,
      Search<std::uint32_t>::first_above, Search<std::uint64_t>::first_above};
  if (const auto position = searches[std::countr_zero(type.size)](indices, last)) refuse(*position);
}

const char* RearrangingNode::refuses(std::size_t /*input*/,
                                     const graph::Producers& /*producers*/) const {
  const storage::Partition parts = own_parts();
  const bool is_alone = parts.size() == 1 && call.partition.size() == 1 &&
                        parts[0].device == call.partition[0].device;
  return is_alone ? nullptr : " is read on other devices by ";
}

}  // namespace ossicle::skeletons
