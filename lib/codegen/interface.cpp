#include "codegen/interface.hpp"

#include <bit>

#include "ir/images.hpp"
#include "support/text.hpp"

namespace ossicle::graph {
namespace {

using Kind = Description::Parameter::Kind;

std::string name_of(const Description::Parameter& parameter) {
  std::string name = parameter.stem;
  if (parameter.index != Description::none) name += text(parameter.index);
  if (parameter.member != Description::none) name += text('_', parameter.member);
  if (parameter.kind == Kind::number && parameter.detail != 0) name += text('_', parameter.detail);
  return name;
}

bool has_offset(Kind kind) { return kind >= Kind::buffer && kind <= Kind::element; }

std::string usual_type(Kind kind) {
  if (kind == Kind::local) return "local ulong16*";  // the type sets the alignment
  if (kind == Kind::constant_buffer) return "constant uchar*";
  return has_offset(kind) ? "global uchar*" : "";
}

template <std::size_t N>
std::vector<std::string> names_in(const std::array<const char*, N>& list) {
  return {list.begin(), std::ranges::find(list, nullptr)};
}

CodeType described(std::string code, const Type& type) {
  return {is_bool(type) ? "uchar" : std::move(code), type.size, has_floats(type)};
}

}  // namespace

const char* unsigned_type(std::size_t bytes) {
  return bytes % 4 == 0 ? "uint" : bytes % 2 == 0 ? "ushort" : "uchar";
}

std::string each(const char* macro, std::size_t count) {
  std::string code = text("#define ", macro, "(X)");
  for (std::size_t k = 0; k < count; ++k) code += text(" X(", k, ')');
  return code + '\n';
}

std::string alias(const std::string& type, const std::string& name) {
  return text("typedef ", type, ' ', name, ";\n");
}

Interface::Interface(const Description& kernel) : kernel_(kernel) {
  for (const auto& parameter : kernel.parameters) types_.push_back(usual_type(parameter.kind));
}

std::size_t Interface::find(const char* stem, std::size_t index, std::size_t member) const {
  const auto is_it = [&](const Description::Parameter& parameter) {
    return parameter.index == index && parameter.member == member &&
           std::string_view(parameter.stem) == stem;
  };
  return std::ranges::find_if(kernel_.parameters, is_it) - kernel_.parameters.begin();
}

std::string Interface::spell(std::size_t use, std::string_view code) {
  const Code* function = kernel_.uses[use].code;
  const auto index = std::ranges::find(known_, function) - known_.begin();
  const std::string prefix = text("osc_f", index, '_');
  if (index == std::ssize(known_)) {
    known_.push_back(function);
    if (std::ranges::any_of(function->module.parameters, is_written_in_3d)) {
      modules_ += "\n#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable\n";
    }
    modules_ += rewriter::with_prefix(function->module.code, prefix);
  }
  return rewriter::with_prefix(code, prefix);
}

CodeType Interface::parameter_type(std::size_t use, std::size_t parameter) {
  const Parameter& declared = code(use).module.parameters[parameter];
  return described(
      spell(use, declared.element_code.empty() ? declared.code : declared.element_code),
      declared.type);
}

std::string Interface::return_type(std::size_t use) {
  return spell(use, code(use).module.result.code);
}

CodeType Interface::result_type(std::size_t use, std::size_t output) {
  const Module& module = code(use).module;
  if (!code(use).tuple) return described(return_type(use), module.result.type);
  return described(spell(use, module.member_codes[output]),
                   module.result.type.members[output].type);
}

CodeType Interface::plain_type(const Description::Layout& layout) {
  // Not every device has doubles or halves, but any can move them.
  if (layout.lanes > 0 && layout.number != Number::f16 &&
      (layout.number != Number::f64 || kernel_.head.doubles)) {
    const Type type = detail::number_type(layout.number, layout.lanes);
    return described(type.name, type);
  }
  const std::string name = text("osc_plain_", layout.size, '_', layout.alignment);
  if (std::ranges::find(plain_types_, name) == plain_types_.end()) {
    plain_types_.push_back(name);
    const char* word = layout.alignment % 8 == 0 ? "ulong" : unsigned_type(layout.alignment);
    helpers_ += text("typedef struct { ", word, " words[", layout.size, " / sizeof(", word,
                     ")]; } __attribute__((aligned(", layout.alignment, "))) ", name, ";\n");
  }
  return {name, layout.size, layout.floats != 0};
}

// A twin's input follows the lead's.
CodeType Interface::input_type(std::size_t result) {
  const Description::Hook::Result& input = kernel_.load.results[result];
  if (input.parameter == Description::none) return plain_type(input.layout);
  const bool has_twins = kernel_.head.has_load && kernel_.head.own_uses > 1;
  return parameter_type(has_twins ? result : 0, input.parameter);
}

CodeType Interface::slot_type(std::size_t slot) {
  const Description::Slot& own = kernel_.slots[slot];
  if (own.use == Description::none) return plain_type(own.layout);
  return own.is_result != 0 ? result_type(own.use, own.member)
                            : parameter_type(own.use, own.member);
}

std::string Interface::pack_word(const CodeType& type) const {
  const std::size_t bytes = type.size * kernel_.head.pack;
  if (!kernel_.head.gpu && bytes % 32 == 0) return "uint8";
  return bytes % 16 == 0 ? "uint4" : bytes % 8 == 0 ? "uint2" : unsigned_type(bytes);
}

// As words, since a kernel cannot take a struct that holds a bool or a size_t.
std::string Interface::unpacked(std::size_t parameter, const std::string& type) {
  const std::string name = name_of(kernel_.parameters[parameter]);
  if (types_[parameter].empty()) {
    types_[parameter] = name + "_words";
    helpers_ += text("OSC_STRUCT_ARGUMENT(", name, ", ", type, ", ",
                     kernel_.parameters[parameter].size / 4, ")\n");
  }
  return text(name, "_unpack(", name, ')');
}

std::string Interface::filling(const char* stem, std::size_t leaf, const CodeType& type) {
  return unpacked(find(stem, leaf, Description::none), type.code);
}

std::string Interface::argument(const char* stem, std::size_t use, std::size_t parameter) {
  const std::size_t index = find(stem, use, parameter);
  const Description::Parameter& given = kernel_.parameters.at(index);
  const Parameter& declared = code(use).module.parameters[parameter];
  std::string name = name_of(given);
  const std::string type = parameter_type(use, parameter).code;
  switch (given.kind) {
    case Kind::computed:
      return text("osc_scalar", given.size);
    case Kind::local:
      return "(local void*)" + name;
    case Kind::element: {
      if (given.detail == 0) return text("*OSC_AT(", type, ", ", name, ')');
      const Type number = detail::number_type(static_cast<Number>(given.detail - 1));
      return text("*OSC_AT(", described(number.name, number).code, ", ", name, ')');
    }
    case Kind::value:
      if (!is_built_in(declared.type)) return unpacked(index, type);
      [[fallthrough]];
    case Kind::handle:
      types_[index] = type == "half" ? "float" : type;
      return name;
    default:
      break;
  }
  const char* space = given.kind == Kind::constant_buffer ? "constant" : "global";
  std::string pointer = text('(', space, " void*)(", name, " + ", name, "_offset)");
  if (declared.kind != Parameter::Kind::view) return pointer;
  std::string view = text('(', spell(use, declared.code), "){", pointer);
  for (int k = 1; k <= (declared.view_rank == 1 ? 1 : declared.view_rank + 1); ++k) {
    view += text(", ", stems::extra_size, use, '_', parameter, '_', k);
  }
  return view + '}';
}

std::string Interface::bytes_behind(std::size_t use, std::size_t parameter) {
  return text(stems::extra_bytes, use, '_', parameter);
}

std::string Interface::invocation(std::size_t use, const std::string& inputs) {
  const Module& module = code(use).module;
  const std::string entry =
      module.checks && module.checks->runs_twice ? "osc_check_twice" : module.entry;
  std::string call = text(spell(use, rewriter::prefix_mark + entry), '(', inputs);
  std::string sizes;
  for (std::size_t k = code(use).inputs; k < module.parameters.size(); ++k) {
    call += ", " + argument(stems::extra, use, k);
    if (module.parameters[k].is_pointer()) sizes += ", " + bytes_behind(use, k);
  }
  if (module.takes_item) call += ", OSC_ITEM";
  if (module.takes_far) call += ", OSC_FAR";
  if (module.checks) call += text(sizes, ", ", channel(use));
  return call + ')';
}

std::string Interface::channel(std::size_t use) const {
  const bool has_local_spare = code(use).module.checks->local_spare_bytes > 0;
  return text("OSC_CHANNEL(", kernel_.uses[use].record, ", ",
              has_local_spare ? "(local uchar*)osc_local_spare" : "0", ", ",
              kernel_.uses[use].premises, ')');
}

void Interface::add_variable(const std::string& type, const std::string& name) {
  variables_.emplace_back(type, name);
}

std::string Interface::declarations(const std::string& begin) const {
  std::string code = helpers_;
  std::vector<std::string> all, parameters, names;
  const auto add = [&](const std::string& type, const std::string& name) {
    parameters.push_back(text(type, ' ', name));
    names.push_back(name);
  };
  std::size_t numbers = 0;
  for (std::size_t k = 0; k < types_.size(); ++k) {
    const Kind kind = kernel_.parameters[k].kind;
    const std::string name = name_of(kernel_.parameters[k]);
    if (!types_[k].empty()) {
      add(types_[k], name);
      // On a helper, it would become an instruction that Oclgrind lacks.
      all.push_back(text(types_[k], kind == Kind::restricted_buffer ? " restrict " : " ", name));
    }
    // An offset, because sub-buffers must be aligned more strictly than parts are.
    if (kind == Kind::number || has_offset(kind)) {
      code += text("#define ", name, has_offset(kind) ? "_offset" : "", " osc_numbers.at[",
                   numbers++, "]\n");
    }
  }
  code += text("typedef struct { ulong at[", numbers, "]; } osc_number_list;\n");
  add("osc_number_list", "osc_numbers");

  all.push_back(parameters.back());
  std::vector<std::string> own;
  for (const std::string& buffer : names_in(kernel_.head.file->buffers)) {
    all.push_back("global uchar* " + buffer);
    own.push_back(text(buffer, "_offset = osc_named.at[", own.size(), ']'));
  }
  for (const std::string& number : names_in(kernel_.head.file->numbers)) {
    own.push_back(text(number, " = osc_named.at[", own.size(), ']'));
  }
  if (!own.empty()) {
    code += text("typedef struct { ulong at[", own.size(), "]; } osc_named_list;\n");
    all.emplace_back("osc_named_list osc_named");
  }
  for (const auto& [type, name] : variables_) add(type, name);
  return text(code, "#define OSC_KERNEL_PARAMETERS ", join(all, ", "), "\n#define OSC_PARAMETERS ",
              join(parameters, ", "), "\n#define OSC_ARGUMENTS ", join(names, ", "),
              "\n#define OSC_BEGIN", own.empty() ? "" : text(" ulong ", join(own, ", "), ';'),
              begin, '\n');
}

std::size_t Interface::argument_bytes() const {
  std::size_t bytes = 0;
  std::size_t words =
      2 * names_in(kernel_.head.file->buffers).size() + names_in(kernel_.head.file->numbers).size();
  for (const Description::Parameter& parameter : kernel_.parameters) {
    if (parameter.kind == Kind::number || has_offset(parameter.kind)) ++words;
    if (parameter.kind == Kind::number || parameter.kind == Kind::computed) continue;
    const std::size_t size = parameter.kind == Kind::value ? parameter.size : 8;
    bytes = round_up(bytes, std::size_t{1} << std::countr_zero(size)) + size;
  }
  return round_up(bytes, 8) + 8 * words;
}

}  // namespace ossicle::graph
