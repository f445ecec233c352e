#include "run_values.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <ostream>

#include <ossicle/half.hpp>

#include "command.hpp"
#include "support/overflow.hpp"
#include "support/text.hpp"

namespace ossicle::command {
namespace {

struct Slot {
  Number number;
  std::size_t offset;
};

void add_slots(const Type& type, std::size_t offset, std::vector<Slot>& slots) {
  if (type.kind == Type::Kind::opaque) {
    throw std::runtime_error(text("the members of `", type.name, "` are unknown"));
  }
  for (std::size_t k = 0; k < type.count; ++k) {
    if (is_built_in(type)) {
      slots.push_back({type.number, offset + k * detail::number_type(type.number).size});
    }
    for (const Member& member : type.members) {
      add_slots(member.type, offset + member.offset + k * member.type.size, slots);
    }
  }
}

std::vector<Slot> slots_of(const Type& type) {
  std::vector<Slot> slots;
  add_slots(type, 0, slots);
  return slots;
}

/// In the first of these types that holds it.
struct Parsed {
  Number number;
  union {
    std::int64_t i64;
    std::uint64_t u64;
    double f64;
  } value;
};

template <class T>
bool parses(std::string_view word, T& value) {
  const char* last = std::to_address(word.end());
  const auto [end, error] = std::from_chars(std::to_address(word.begin()), last, value);
  return error == std::errc() && end == last;
}

std::optional<Parsed> parse_number(std::string_view word) {
  if (word == "true" || word == "false") return Parsed{Number::i64, {word == "true" ? 1 : 0}};
  if (word.starts_with('+')) word.remove_prefix(1);
  Parsed parsed{};
  auto& value = parsed.value;
  if (parses(word, value.i64)) return Parsed{Number::i64, value};
  if (parses(word, value.u64)) return Parsed{Number::u64, value};
  const bool has_suffix = word.ends_with('f') && !word.ends_with("inf");
  if (parses(word.substr(0, word.size() - (has_suffix ? 1 : 0)), value.f64)) {
    return Parsed{Number::f64, value};
  }
  return std::nullopt;
}

bool store(const Parsed& given, Number number, std::byte* to) {
  double wide = 0;
  convert_number(given.number, &given.value, Number::f64, &wide);
  // Beyond this, the text may have been rounded on its way to a double.
  const bool may_be_rounded = given.number == Number::f64 && std::abs(wide) >= 0x1p53;
  if (may_be_rounded && !is_floating(number)) return false;
  if (number != Number::f16) return convert_number(given.number, &given.value, number, to);
  const Half half(wide);
  std::memcpy(to, &half.bits, sizeof half.bits);
  return true;
}

std::string slot_text(const Slot& slot, const std::byte* element) {
  if (slot.number != Number::f16) return number_text(slot.number, element + slot.offset);
  Half half;
  std::memcpy(&half.bits, element + slot.offset, sizeof half.bits);
  const float wide = half;
  return number_text(Number::f32, &wide);
}

}  // namespace

bool is_literal(const std::string& word) {
  const std::vector<std::string> parts = split(word, ", ");
  return !parts.empty() && std::ranges::all_of(parts, [](const auto& part) {
    return parse_number(part).has_value();
  });
}

std::vector<std::byte> parse_value(const std::string& word, const Type& type,
                                   const std::string& what) {
  const std::vector<Slot> slots = slots_of(type);
  const std::vector<std::string> parts = split(word, ", ");
  if (!is_literal(word) || (parts.size() != 1 && parts.size() != slots.size())) {
    throw UsageError(text(what, " is `", type.name, "` and takes ",
                          slots.size() == 1 ? "one number, such as 2 or 0.5"
                                            : text(slots.size(), " numbers with commas between"),
                          ", not `", word, '`'));
  }
  std::vector<std::byte> bytes(type.size);
  for (std::size_t k = 0; k < slots.size(); ++k) {
    const std::string& part = parts[k % parts.size()];
    const Parsed number = *parse_number(part);
    if (overflows(number.number, &number.value, slots[k].number)) {
      throw UsageError(text(what, " is `", type.name, "`, for which ", part, " is too large"));
    }
    if (!store(number, slots[k].number, &bytes[slots[k].offset])) {
      throw UsageError(text(what, " is `", type.name, "`, which cannot hold ", part, " exactly"));
    }
  }
  return bytes;
}

void print_array(std::ostream& stream, const detail::Array& array) {
  const std::vector<Slot> slots = slots_of(array.type());
  const detail::Shape& shape = array.shape();
  const std::byte* element = array.read();
  for (std::size_t k = 0; k < shape.size() && stream; ++k, element += array.type().size) {
    if (k > 0 && k % (shape.rows * shape.columns) == 0) stream << '\n';
    for (const Slot& slot : slots) {
      stream << (&slot == slots.data() ? "" : ",") << slot_text(slot, element);
    }
    stream << (shape.rank == 1 || (k + 1) % shape.columns == 0 ? '\n' : ' ');
  }
}

}  // namespace ossicle::command
