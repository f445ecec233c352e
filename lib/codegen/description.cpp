#include "codegen/description.hpp"

#include <cstring>
#include <deque>

#include "support/text.hpp"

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
  const auto& [fixed, macros, functions, arguments, first, second, third, values, links, hooks] =
      *this;
  const auto append_hook = [&](const Hook& hook) {
    const auto& [leaves, stages, inputs, sinks, results, folds] = hook;
    append(bytes, leaves, stages, inputs, sinks, results, folds);
  };
  append(bytes, std::span(&fixed, 1), macros, functions, arguments, values, links);
  for (const Hook* hook : {&first, &second, &third}) append_hook(*hook);
  std::ranges::for_each(hooks, append_hook);
  return bytes;
}

const stems::OfHook& stems::step(std::size_t number) {
  static auto* const texts = new std::deque<std::string>;
  static auto* const all = new std::deque<OfHook>;
  while (all->size() <= number) {
    const auto stem = [](const char* part) {
      return texts->emplace_back(text("osc_step", all->size(), '_', part)).c_str();
    };
    all->push_back({stem("leaf"), stem("sink"), stem("first"), stem("rows"), stem("columns")});
  }
  return (*all)[number];
}

}  // namespace ossicle::graph
