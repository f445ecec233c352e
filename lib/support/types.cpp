#include "support/types.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "support/text.hpp"

namespace ossicle {
namespace {

struct NumberInfo {
  const char* name;
  std::size_t size;
};

constexpr NumberInfo numbers[] = {{"bool", 1},   {"char", 1}, {"uchar", 1}, {"short", 2},
                                  {"ushort", 2}, {"int", 4},  {"uint", 4},  {"long", 8},
                                  {"ulong", 8},  {"half", 2}, {"float", 4}, {"double", 8}};

/// `ns::Pair<int>` becomes `Pair_int_`.
std::string device_name(const std::type_info& id) {
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      abi::__cxa_demangle(id.name(), nullptr, nullptr, nullptr), &std::free);
  const std::string_view full = demangled ? demangled.get() : id.name();
  std::string name;
  int depth = 0;
  for (const char letter : full) {
    depth += letter == '<' || letter == '(' ? 1 : letter == '>' || letter == ')' ? -1 : 0;
    if (letter == ':' && depth == 0) {
      name.clear();
    } else {
      const bool plain = std::string_view("<>(),:*&[]{}#- ").find(letter) == std::string_view::npos;
      name += plain ? letter : '_';
    }
  }
  return name;
}

std::optional<std::string> size_mismatch(const Type& host, const Type& device) {
  if (host.size != device.size) {
    return text("it has ", host.size, " bytes on the host and ", device.size, " on the device");
  }
  if (host.alignment < device.alignment) {
    return text("it is aligned to ", host.alignment, " bytes on the host, but needs ",
                device.alignment, " on the device");
  }
  return std::nullopt;
}

std::optional<std::string> member_mismatch(const Type& host, const Type& device, std::size_t k) {
  if (k >= device.members.size()) {
    return text("member `", host.members[k].name, "` is missing on the device");
  }
  const Member& there = device.members[k];
  if (k >= host.members.size()) return text("member `", there.name, "` is missing on the host");
  const Member& here = host.members[k];

  // Names may differ, but the same name in another place is a mix-up.
  const auto has_this_name = [&](const Member& member) { return member.name == here.name; };
  if (here.name != there.name && std::ranges::any_of(device.members, has_this_name)) {
    return text("member `", here.name, "` has the place that `", there.name, "` has on the device");
  }
  if (const auto reason = mismatch(here.type, there.type)) {
    if (!reason->empty()) return text("in member `", here.name, "`, ", *reason);
    return text("member `", here.name, "` is ", here.type.name, " on the host and ",
                there.type.name, " on the device");
  }
  if (here.offset != there.offset) {
    return text("member `", here.name, "` is at byte ", here.offset, " on the host and at byte ",
                there.offset, " on the device");
  }
  return std::nullopt;
}

}  // namespace

Type detail::number_type(Number number, std::size_t lanes) {
  const NumberInfo& info = numbers[static_cast<int>(number)];
  const std::size_t size = info.size * (lanes == 3 ? 4 : lanes);
  if (lanes == 1) return {Type::Kind::number, number, 1, size, size, info.name, {}};
  return {Type::Kind::vector, number, lanes, size, size, text(info.name, lanes), {}};
}

Type detail::array_type(const Type& element, std::size_t count) {
  std::string name = element.name;
  name.insert(std::min(name.find('['), name.size()), text('[', count, ']'));
  return {Type::Kind::array, {}, count, element.size * count, element.alignment, name,
          {{"", 0, element}}};
}

Type detail::opaque_type(const std::type_info& id, std::size_t size, std::size_t alignment) {
  return {Type::Kind::opaque, {}, 1, size, alignment, device_name(id), {}, &id};
}

bool has_floats(const Type& type) {
  if (is_built_in(type)) return is_floating(type.number);
  return type.kind == Type::Kind::opaque ||
         std::ranges::any_of(type.members, [](const Member& m) { return has_floats(m.type); });
}

std::optional<Type> built_in_type(const std::string& name) {
  for (int number = 0; number < static_cast<int>(std::size(numbers)); ++number) {
    if (!name.starts_with(numbers[number].name)) continue;
    for (const std::size_t lanes : {1, 2, 3, 4, 8, 16}) {
      Type type = detail::number_type(static_cast<Number>(number), lanes);
      if (type.name == name && (number != 0 || lanes == 1)) return type;
    }
  }
  return std::nullopt;
}

std::optional<std::string> mismatch(const Type& host, const Type& device) {
  using Kind = Type::Kind;
  const bool opaque = host.kind == Kind::opaque || device.kind == Kind::opaque;
  if (opaque && host.kind != Kind::number && device.kind != Kind::number) {
    return size_mismatch(host, device);
  }
  if (host.kind != device.kind || host.count != device.count) {
    return is_built_in(host) ? "" : size_mismatch(host, device).value_or("");
  }
  if (host.kind == Kind::array) return mismatch(host.members[0].type, device.members[0].type);
  if (host.kind != Kind::record) {
    return host.number == device.number ? std::nullopt : std::optional<std::string>("");
  }
  for (std::size_t k = 0; k < std::max(host.members.size(), device.members.size()); ++k) {
    if (auto reason = member_mismatch(host, device, k)) return reason;
  }
  return size_mismatch(host, device);
}

}  // namespace ossicle
