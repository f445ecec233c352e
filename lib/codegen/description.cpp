#include "codegen/description.hpp"

#include <cstring>

namespace ossicle::graph {
namespace {

template <class T>
std::span<const std::byte> bytes_of(const T* items, std::size_t count) {
  static_assert(std::has_unique_object_representations_v<T>, "Padding would make keys differ");
  return std::as_bytes(std::span(items, count));
}

/// The sizes of the lists, and then their items.
template <class... Lists>
void append(Description::Key& key, const Lists&... lists) {
  const std::array sizes{narrow(lists.size())...};
  const std::array pieces{bytes_of(sizes.data(), sizes.size()),
                          bytes_of(lists.data(), lists.size())...};
  std::size_t end = key.size();
  key.resize(end + sizeof sizes + (0 + ... + (lists.size() * sizeof lists[0])),
             boost::container::default_init);
  for (const std::span<const std::byte> piece : pieces) {
    if (piece.empty()) continue;
    std::memcpy(key.data() + end, piece.data(), piece.size());
    end += piece.size();
  }
}

}  // namespace

Description::Layout::Layout(const Type& type)
    : size(type.size),
      alignment(static_cast<std::uint32_t>(type.alignment)),
      number(type.number),
      lanes(static_cast<std::uint8_t>(is_built_in(type) ? type.count : 0)),
      floats(has_floats(type) ? 1 : 0) {}

// These bindings do not compile if a member is left out.
Description::Key Description::key() const {
  Key bytes;
  const auto& [fixed, macros, functions, arguments, first, second, third] = *this;
  append(bytes, std::span(&fixed, 1), macros, functions, arguments);
  for (const Hook* hook : {&first, &second, &third}) {
    const auto& [leaves, stages, inputs, sinks, results, folds] = *hook;
    append(bytes, leaves, stages, inputs, sinks, results, folds);
  }
  return bytes;
}

}  // namespace ossicle::graph
