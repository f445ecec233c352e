#include "codegen/operands.hpp"

#include <vector>

#include "support/text.hpp"

namespace ossicle::graph {
namespace {

// Fewer elements make no vector.
constexpr std::size_t least_split_pack = 16;
constexpr std::size_t most_split_bytes = 64;
constexpr std::size_t most_numbers = 16;

struct Place {
  /// Such as `.at.s1`.
  std::string path;
  Number number;
  bool is_lane;
};

/// Returns false if some part of the type has no name.
bool find_numbers(const Type& type, const std::string& path, std::vector<Place>& found) {
  const auto in_member = [&](const detail::Member& member) {
    return !member.name.empty() && find_numbers(member.type, text(path, '.', member.name), found);
  };
  if (type.kind == Type::Kind::record) return std::ranges::all_of(type.members, in_member);
  if (type.kind == Type::Kind::opaque || type.number == Number::f16) return false;
  for (std::size_t k = 0; k < type.count; ++k) {
    if (type.kind != Type::Kind::array) {
      found.push_back({type.count > 1 ? text(path, ".s", "0123456789abcdef"[k]) : path, type.number,
                       type.count > 1});
    } else if (!find_numbers(type.members[0].type, text(path, '[', k, ']'), found)) {
      return false;
    }
  }
  return true;
}

/// Empty if the operands stay whole.
std::vector<Place> places_in(const Description& kernel, const Description::Hook::Fold& fold) {
  const Type& type = kernel.uses[fold.use].code->module.result.type;
  std::vector<Place> places;
  // In any order, vectors side by side are vector code as they are.
  const bool splits = !kernel.head.gpu && kernel.head.pack >= least_split_pack &&
                      type.kind != Type::Kind::number && type.size <= most_split_bytes &&
                      find_numbers(type, "", places) && places.size() <= most_numbers &&
                      !(fold.commutative && std::ranges::any_of(places, &Place::is_lane));
  return splits ? places : std::vector<Place>();
}

}  // namespace

bool splits_operands(const Description& kernel, const Description::Hook::Fold& fold) {
  return !places_in(kernel, fold).empty();
}

OperandCode operand_code(const Description& kernel, std::size_t fold) {
  const std::string folded = text("osc_folded", fold);
  const std::string get = text("OSC_OPERAND", fold), set = text("OSC_SET_OPERAND", fold);
  const std::vector<Place> places = places_in(kernel, kernel.folding().folds[fold]);
  if (places.empty()) {
    return {text(' ', folded, " of", fold, "[OSC_PACK];"),
            text("#define ", get, "(pack, at) (pack)->of", fold, "[at]\n#define ", set,
                 "(pack, at, value) (pack)->of", fold, "[at] = (value)\n")};
  }
  std::string members, reads, writes;
  for (std::size_t k = 0; const auto& [path, number, is_lane] : places) {
    const std::string array = text("of", fold, '_', k++);
    members += text(' ', detail::number_type(number == Number::boolean ? Number::u8 : number).name,
                    ' ', array, "[OSC_PACK];");
    reads += text(" value", path, " = pack->", array, "[at];");
    writes += text(" pack->", array, "[at] = value", path, ';');
  }
  return {members, text("OSC_INLINE ", folded, ' ', get, "(const osc_operands* pack, ulong at) { ",
                        folded, " value = {};", reads, " return value; }\nOSC_INLINE void ", set,
                        "(osc_operands* pack, ulong at, ", folded, " value) {", writes, " }\n")};
}

}  // namespace ossicle::graph
