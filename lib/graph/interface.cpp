#include "graph/interface.hpp"

#include <bit>

#include "graph/extras.hpp"
#include "graph/images.hpp"
#include "support/text.hpp"

namespace ossicle::graph {
namespace {

// What a skeleton's kernel adds to OSC_PARAMETERS.
constexpr std::size_t own_parameter_bytes = 64;

}  // namespace

const char* unsigned_type(std::size_t bytes) {
  return bytes % 4 == 0 ? "uint" : bytes % 2 == 0 ? "ushort" : "uchar";
}

void Interface::add(const std::string& type, const std::string& name, std::size_t size) {
  parameters_.push_back(text(type, ' ', name));
  names_.push_back(name);
  bytes_ = round_up(bytes_, std::size_t{1} << std::countr_zero(size)) + size;
}

void Interface::number(const std::string& name) {
  helpers_ += text("#define ", name, " osc_numbers.at[", numbers_++, "]\n");
}

// An offset, because sub-buffers must be aligned more strictly than parts are.
void Interface::buffer(const std::string& name, const char* space, bool restricted) {
  add(text(space, restricted ? " uchar* restrict" : " uchar*"), name, 8);
  number(name + "_offset");
}

std::string Interface::spell(const Function& function, std::string_view code) {
  const Function::Variant& variant = function.on(device_);
  const auto index = std::ranges::find(known_, variant.digest) - known_.begin();
  const std::string prefix = text("osc_f", index, '_');
  if (index == std::ssize(known_)) {
    known_.push_back(variant.digest);
    if (std::ranges::any_of(variant.module.parameters, is_written_in_3d)) {
      modules_ += "\n#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable\n";
    }
    modules_ += rewriter::with_prefix(variant.module.code, prefix);
  }
  return rewriter::with_prefix(code, prefix);
}

CodeType Interface::parameter_type(const Function& function, std::size_t parameter) {
  const Parameter& declared = function.on(device_).module.parameters[parameter];
  const std::string& code = declared.element_code.empty() ? declared.code : declared.element_code;
  return {is_bool(declared.type) ? "uchar" : spell(function, code), &declared.type};
}

std::string Interface::return_type(const Function& function) {
  return spell(function, function.on(device_).module.result.code);
}

CodeType Interface::result_type(const Function& function, std::size_t output) {
  const Type& whole = function.on(device_).module.result.type;
  if (!function.signature().tuple)
    return {is_bool(whole) ? "uchar" : return_type(function), &whole};
  const Member& member = whole.members[output];
  const std::string& code = function.on(device_).module.member_codes[output];
  return {is_bool(member.type) ? "uchar" : spell(function, code), &member.type};
}

CodeType Interface::plain_type(const Type& type) {
  // Not every device has doubles or halves, but any can move them.
  if (is_built_in(type) && type.number != Number::f16 &&
      (type.number != Number::f64 || device_.traits().doubles)) {
    return {is_bool(type) ? "uchar" : type.name, &type};
  }
  const std::string name = text("osc_bytes_", type.size, '_', type.alignment);
  if (std::ranges::find(plain_types_, name) == plain_types_.end()) {
    plain_types_.push_back(name);
    const char* word = type.alignment % 8 == 0 ? "ulong" : unsigned_type(type.alignment);
    helpers_ += text("typedef struct { ", word, " words[", type.size, " / sizeof(", word,
                     ")]; } __attribute__((aligned(", type.alignment, "))) ", name, ";\n");
  }
  return {name, &type};
}

std::string Interface::extra(const Function& function, std::size_t index, const Extra& extra,
                             const std::string& name) {
  const Parameter& parameter = function.on(device_).module.parameters[index];
  const std::string type = parameter_type(function, index).code;

  if (extra.kind == Extra::Kind::image || extra.kind == Extra::Kind::sampler) {
    add(type, name, 8);
    return name;
  }
  const bool is_measured = parameter.is_pointer() && function.on(device_).module.checks;
  if (is_measured) number(name + "_bytes");
  if (extra.kind == Extra::Kind::local) {
    add("local ulong16*", name, 8);  // the type sets the alignment
    return "(local void*)" + name;
  }
  if (extra.kind == Extra::Kind::stored) {
    buffer(name);
    const bool is_number = extra.type->kind == Type::Kind::number && !is_bool(*extra.type);
    return text("*OSC_AT(",
                is_number              ? extra.type->name
                : is_bool(*extra.type) ? "uchar"
                                       : type,
                ", ", name, ')');
  }
  if (extra.kind == Extra::Kind::bytes) {
    if (is_built_in(parameter.type)) {
      add(type == "half" ? "float" : type, name, extra.bytes.size());
      return name;
    }
    // As words, since a kernel cannot take a struct that holds a bool or a size_t.
    helpers_ += text("OSC_STRUCT_ARGUMENT(", name, ", ", type, ", ", extra.bytes.size() / 4, ")\n");
    add(name + "_words", name, extra.bytes.size());
    return text(name, "_unpack(", name, ')');
  }

  const char* space = parameter.kind == Parameter::Kind::constant ? "constant" : "global";
  buffer(name, space, parameter.restricted);
  std::string pointer = text('(', space, " void*)(", name, " + ", name, "_offset)");
  if (parameter.kind != Parameter::Kind::view) return pointer;
  std::string view = text('(', spell(function, parameter.code), "){", pointer);
  for (int k = 0; k < (parameter.view_rank == 1 ? 1 : parameter.view_rank + 1); ++k) {
    number(text(name, "_size", k));
    view += text(", ", name, "_size", k);
  }
  return view + '}';
}

std::string Interface::invocation(const Function& function, std::span<const Extra> extras,
                                  const std::string& name, const std::string& inputs,
                                  std::size_t record) {
  const Module& module = function.on(device_).module;
  const std::string entry =
      module.checks && module.checks->runs_twice ? "osc_check_twice" : module.entry;
  std::string code = text(spell(function, rewriter::prefix_mark + entry), '(', inputs);
  std::size_t parameter = function.signature().inputs.size();
  std::string sizes;
  for (const Extra& given : extras) {
    code += ", " + extra(function, parameter, given, text(name, '_', parameter));
    if (module.parameters[parameter].is_pointer())
      sizes += text(", ", name, '_', parameter, "_bytes");
    ++parameter;
  }
  if (module.takes_item) code += ", OSC_ITEM";
  if (module.checks) code += text(sizes, ", ", channel(function, record));
  return code + ')';
}

std::string Interface::channel(const Function& function, std::size_t record) {
  const bool has_local_spare = function.on(device_).module.checks->local_spare_bytes > 0;
  has_checks_ = true;
  needs_local_spare_ |= has_local_spare;
  return text("OSC_CHANNEL(", record,
              has_local_spare ? ", (local uchar*)osc_local_spare)" : ", 0)");
}

void Interface::close() {
  if (needs_local_spare_) add("local ulong16*", "osc_local_spare", 8);
  if (has_checks_) {
    buffer("osc_log");
    number("osc_log_sink");
  }
  helpers_ += text("typedef struct { ulong at[", numbers_, "]; } osc_number_list;\n");
  bytes_ += 8 * (numbers_ - 1);
  add("osc_number_list", "osc_numbers", 8);
}

std::string Interface::declarations() const {
  return text(helpers_, "#define OSC_PARAMETERS ", join(parameters_, ", "),
              "\n#define OSC_ARGUMENTS ", join(names_, ", "), '\n');
}

void Interface::check_size(const Function& function) const {
  const std::size_t most = device_.traits().max_parameter_bytes;
  if (bytes_ + own_parameter_bytes <= most) return;
  refuse(function,
         text("the arguments take ", bytes_ + own_parameter_bytes, " bytes, but ",
              device_.info().name, " allows ", most, ". Gather some in a struct or a container"));
}

}  // namespace ossicle::graph
