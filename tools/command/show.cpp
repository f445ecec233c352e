#include <algorithm>
#include <iostream>
#include <utility>

#include <ossicle/detail/rehearsal.hpp>
#include <ossicle/program.hpp>

#include "call_options.hpp"
#include "inspected.hpp"
#include "rehearse.hpp"
#include "shared_options.hpp"
#include "support/spelling.hpp"
#include "support/text.hpp"

namespace ossicle::command {
namespace {

using detail::Rehearsal;
using Kind = registry::Option::Kind;

constexpr std::size_t most_repetitions = 1000;  // more only repeat the same kernels

detail::Type number_named(const std::string& name) {
  using enum detail::Number;
  constexpr detail::Number numbers[] = {i8, u8, i16, u16, i32, u32, i64, u64, f32, f64};
  std::vector<std::string> names;
  for (const detail::Number number : numbers) names.push_back(detail::number_type(number).name);
  return detail::number_type(numbers[place_in(names, name, "type")]);
}

/// The registry's options. No value or promise changes a kernel, so a value's option is a switch,
/// and every promise is made.
std::vector<Option> skeleton_options() {
  std::vector<Option> all = operation_options();
  for (const Operation& operation : registry::operations()) {
    for (const registry::Option& option : operation.options) {
      const auto found = std::ranges::find(all, option.name, &Option::names);
      if (found == all.end()) continue;
      if (option.kind == Kind::value) found->value = "";
      if (option.kind == Kind::function) found->value = "FILE";
      const std::string usual = text("; by default ", option.typical);
      if (option.typical > 0 && !found->help.ends_with(usual)) found->help += usual;
      if (option.kind == Kind::promise) all.erase(found);
    }
  }
  return all;
}

bool takes(const Operation& operation, const std::string& option) {
  if (option == "inputs") return operation.more_inputs;
  if (option != "type") return operation.option(option) != nullptr;
  return operation.form.optional || std::ranges::any_of(operation.inputs, [](const auto& input) {
           return input.elements != registry::Input::Elements::function;
         });
}

/// An option that the skeleton would ignore is refused, as the kernels would not be those asked
/// for. `operation` is null for a Program.
void check_options(const Operation* operation, const Arguments& arguments) {
  for (const Arguments::Word& word : arguments.words()) {
    const auto takes_it = [&](const Operation& each) { return takes(each, word.option); };
    const std::vector<std::string> users = operations_where(takes_it);
    if (!users.empty() && (operation == nullptr || !takes_it(*operation))) {
      throw UsageError(text("--", word.option, " is only for ", quoted_list(users)));
    }
  }
  if (arguments.has("map") && arguments.has("zip"))
    throw UsageError("give --map or --zip, not both");
  for (const char* option : {"map", "zip", "shape"}) {
    if (operation == nullptr && arguments.has(option)) {
      throw UsageError(text("--", option, " is only for skeletons"));
    }
  }
}

void add_settings(ShownCall& call, const Arguments& arguments, const InspectedSources& sources) {
  for (const registry::Option& option : call.operation->options) {
    const std::optional<std::string> given = arguments.value(option.name);
    if (!given && option.typical == 0 && option.kind != Kind::promise) continue;
    registry::Setting& setting = call.request.settings[text(option.name)];
    if (option.kind == Kind::value) {
      setting = [](const detail::Type& type) { return std::vector<std::byte>(type.size); };
    } else if (option.kind == Kind::function) {
      setting = entry_in(sources.file(*given).entry(""), "call one of them `func`");
    } else if (option.typical > 0) {
      const std::size_t count = arguments.count(option.name, 1).value_or(option.typical);
      setting = option.kind == Kind::repetitions ? std::min(count, most_repetitions) : count;
    } else {
      setting = plain_setting(option, arguments, option.name);
    }
  }
}

/// `all_pairs add.cl --zip mul.cl` stands for `all_pairs.fold mul.cl --reduce add.cl`.
bool folds_pairs(const Arguments& arguments) {
  return arguments.operands()[0] == "all_pairs" && arguments.has("zip");
}

void rehearse_skeleton(const Operation& operation, const Arguments& arguments,
                       const InspectedSources& sources) {
  ShownCall call{&operation,
                 {.option_prefix = "--"},
                 shape_option(arguments, "shape"),
                 arguments.count("inputs", 1),
                 number_named(arguments.value("type").value_or("int"))};
  add_settings(call, arguments, sources);
  if (const std::vector<std::string> operands = arguments.operands(); operands.size() > 1) {
    call.request.function = entry_in(sources.file(operands[1]), "name one with --entry");
  }
  std::optional<ShownCall> producer;
  for (const char* name : {"map", "zip"}) {
    if (const auto path = arguments.value(name)) {
      producer = {&registry::operation(name),
                  {entry_in(sources.file(*path).entry(""), "call one of them `func`")}};
    }
  }
  if (folds_pairs(arguments)) {
    call.request.settings["reduce"] = *call.request.function;
    call.request.function = std::exchange(producer, std::nullopt)->request.function;
  }
  try {
    rehearse(call, producer);
  } catch (const registry::OptionError& error) {
    throw UsageError(error.what());
  }
}

void rehearse_program(const Source& source, Rehearsal& rehearsal) {
  const Program program(source);
  detail::inspect(source, {0});  // throws what build_log would only mention
  const std::string log = program.build_log();
  if (!source.entry().empty()) {
    const std::string wanted = text('"', program.kernel(source.entry()).facts().name, '"');
    std::erase_if(rehearsal.kernels, [&](const Rehearsal::Kernel& kernel) {
      return !kernel.description.ends_with(wanted);
    });
  }
  if (std::ranges::any_of(rehearsal.kernels, &Rehearsal::Kernel::rejected)) {
    throw DeviceError("the driver cannot build the program:\n" + log);
  }
  if (!log.empty()) std::cerr << log << '\n';
}

void print(const std::vector<Rehearsal::Kernel>& kernels, const DeviceInfo& device,
           const Arguments& arguments) {
  const std::optional<std::size_t> only = arguments.count("only", 1);
  for (std::size_t k = 1; k <= kernels.size(); ++k) {
    if (only && k != only) continue;
    const Rehearsal::Kernel& kernel = kernels[k - 1];
    std::cout << (k == 1 || only ? "" : "\n") << "// Kernel " << k << " of " << kernels.size()
              << ": " << kernel.name << ", for " << kernel.description
              << "\n// Device: " << device.name << ", as a "
              << (device.treated_as == DeviceKind::gpu ? "gpu" : "cpu")
              << "\n// Options: " << kernel.options << "\n\n"
              << (arguments.has("whole") ? kernel.text : detail::abridged(kernel.text));
  }
}

int show(const Arguments& arguments) {
  std::vector<std::string> operands = arguments.operands();
  if (operands.empty()) throw UsageError("SKELETON is missing");
  std::vector<std::string> names = operation_names();
  names.emplace_back("kernel");
  expect_one_of(operands[0], names, "skeleton");
  const Operation* operation = nullptr;
  if (operands[0] != "kernel") {
    operation = &registry::operation(folds_pairs(arguments) ? "all_pairs.fold" : operands[0]);
  }
  const registry::Form form = operation != nullptr ? operation->form : registry::Form{"kernel"};
  const bool has_file = !form.spelling.empty() && (!form.optional || operands.size() > 1);
  operands = has_file ? arguments.operands({"SKELETON", "FILE"}) : arguments.operands({"SKELETON"});
  check_options(operation, arguments);
  const std::size_t least = arguments.count("only", 1).value_or(1);

  const Context context = chosen_context(arguments);
  const DeviceInfo device = context.devices().front();
  const Context::Scope scope(Context(device.selector, {.treat_as = device.treated_as}));
  const InspectedSources sources(arguments);
  Rehearsal rehearsal;
  try {
    if (operation == nullptr) {
      rehearse_program(sources.file(operands[1]), rehearsal);
    } else {
      rehearse_skeleton(*operation, arguments, sources);
    }
  } catch (const DeviceError&) {
    print(rehearsal.kernels, device, arguments);  // the last may be the one that does not build
    throw;
  }
  if (rehearsal.kernels.size() < least) {
    throw std::runtime_error("the call has only " + count_of(rehearsal.kernels.size(), "kernel"));
  }
  print(rehearsal.kernels, device, arguments);
  return success;
}

std::string description() {
  const auto needs_no_file = [](const Operation& each) {
    return each.form.optional || each.form.spelling.empty();
  };
  return text(
      "Plans a call of SKELETON with the function in FILE as a program would, builds\n"
      "its kernels for the first device, and prints them. The function never runs.\n"
      "The element types are those that the function declares. SKELETON is one of\n\n",
      wrapped(join(operation_names(), ", "), "  "), "\n\n",
      wrapped(text("or `kernel` for a Program's own kernels. `ossicle run --help` "
                   "describes each. ",
                   quoted_list(operations_where(needs_no_file)), " need no FILE.")));
}

std::vector<Option> options() {
  std::vector<Option> all{
      {"map", "FILE", "fuse in a Map that computes the first input"},
      {"zip", "FILE", "the same for a Zip of two inputs; for all_pairs, the Zip that FILE folds"},
      {"shape", "SHAPE", "of the input: 1000, 480x640 or 64x480x640; by default 4M elements"},
      {"inputs", "COUNT", "how many parameters are inputs; the others are extras"},
      {"type", "TYPE",
       "of elements, keys, values or weights that FILE does not see; by default int"},
      {"only", "NUMBER", "print only this one of the call's kernels"},
      {"whole", "", "keep the helpers that all kernels share, as the driver gets them"}};
  std::ranges::copy(skeleton_options(), std::back_inserter(all));
  return with_inspection_options(with_device_options(all));
}

const Registration registration{{
    .name = "show",
    .summary = "Print the kernels that Ossicle generates for a call",
    .operands = "SKELETON [FILE]",
    .description = description(),
    .options = options(),
    .examples = {{"ossicle show reduce add.cl --zip multiply.cl",
                  "The fused kernel of a dot product"},
                 {"ossicle show stencil blur.cl --treat-as gpu", "A GPU's kernels, on any machine"},
                 {"ossicle show map f.cl --whole > kernel.cl", "A file for another compiler"}},
    .run = reporting<show>,
}};

}  // namespace
}  // namespace ossicle::command
