#include <algorithm>
#include <iostream>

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

detail::Type number_named(const std::string& name) {
  using enum detail::Number;
  constexpr detail::Number numbers[] = {i8, u8, i16, u16, i32, u32, i64, u64, f32, f64};
  std::vector<std::string> names;
  for (const detail::Number number : numbers) names.push_back(detail::number_type(number).name);
  return detail::number_type(numbers[place_in(names, name, "type")]);
}

/// An option that the skeleton would ignore is refused, as the kernels would not be those asked
/// for.
void check_options(const std::string& skeleton, const Arguments& arguments) {
  const std::pair<const char*, const char*> users[] = {
      {"inputs", "zip stencil"},
      {"tuple", "map zip stencil"},
      {"start", "reduce scan all_pairs"},
      {"border", "stencil"},
      {"reach", "stencil"},
      {"steps", "stencil.iterate"},
      {"bins", "histogram"},
      {"type", "reduce.by_key scan.by_key sort unique histogram.weighted"}};
  for (const auto& [option, names] : users) {
    const std::vector<std::string> list = split(names, " ");
    const auto fits = [&](const std::string& name) { return skeleton.starts_with(name); };
    if (arguments.has(option) && std::ranges::none_of(list, fits)) {
      throw UsageError(text("--", option, " is only for ", quoted_list(list)));
    }
  }
  if (arguments.has("map") && arguments.has("zip"))
    throw UsageError("give --map or --zip, not both");
  for (const char* option : {"map", "zip", "shape"}) {
    if (skeleton == "kernel" && arguments.has(option)) {
      throw UsageError(text("--", option, " is only for skeletons"));
    }
  }
}

ShownCall call_from(const std::vector<std::string>& operands, const Arguments& arguments,
                    const InspectedSources& sources) {
  ShownCall call;
  call.skeleton = operands[0];
  call.shape = shape_option(arguments, "shape");
  call.inputs = arguments.count("inputs", 1);
  call.type = number_named(arguments.value("type").value_or("int"));
  call.tuple = arguments.has("tuple");
  call.start = arguments.has("start");
  call.border = border_option(arguments, Border::clamp);
  call.reach = reach_option(arguments);
  // More steps only repeat the same kernels.
  call.steps = static_cast<std::int64_t>(
      std::min<std::size_t>(arguments.count("steps", 1).value_or(100), 1000));
  call.bins = arguments.count("bins", 1).value_or(256);

  if (operands.size() > 1)
    call.function = entry_of(sources.file(operands[1]), "name one with --entry");
  call.producer_inputs = arguments.has("zip") ? 2 : 1;
  if (const auto path = arguments.value(arguments.has("zip") ? "zip" : "map")) {
    call.producer = entry_of(sources.file(*path).entry(""), "call one of them `func`");
  }
  return call;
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
  std::vector<std::string> names = shown_skeletons();
  names.emplace_back("kernel");
  expect_one_of(operands[0], names, "skeleton");
  const bool needs_file = !operands[0].starts_with("sort") && operands[0] != "unique";
  if (needs_file || operands.size() > 1) operands = arguments.operands({"SKELETON", "FILE"});
  check_options(operands[0], arguments);
  const std::size_t least = arguments.count("only", 1).value_or(1);

  const Context context = chosen_context(arguments);
  const DeviceInfo device = context.devices().front();
  const Context::Scope scope(Context(device.selector, {.treat_as = device.treated_as}));
  const InspectedSources sources(arguments);
  Rehearsal rehearsal;
  try {
    if (operands[0] == "kernel") {
      rehearse_program(sources.file(operands[1]), rehearsal);
    } else {
      rehearse(call_from(operands, arguments, sources));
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

const Registration registration{{
    .name = "show",
    .summary = "Print the kernels that Ossicle generates for a call",
    .operands = "SKELETON [FILE]",
    .description = "Plans a call of SKELETON with the function in FILE as a program would, builds\n"
                   "its kernels for the first device, and prints them. The function never runs.\n"
                   "The element types are those that the function declares. SKELETON is one of\n\n"
                   "  map  zip  reduce[.rows|.columns|.by_key]  scan[.by_key]  stencil[.iterate]\n"
                   "  all_pairs  filter[.partition]  unique  sort[.by_key]  histogram[.weighted]\n"
                   "  accumulate\n\n"
                   "or `kernel` for a Program's own kernels. `sort` and `unique` need no FILE.",
    .options = with_inspection_options(with_device_options(
        {{"map", "FILE", "fuse in a Map that computes the first input"},
         {"zip", "FILE",
          "the same for a Zip of two inputs; for all_pairs, the Zip that FILE folds"},
         {"shape", "SHAPE", "of the input: 1000, 480x640 or 64x480x640; by default 4M elements"},
         {"inputs", "COUNT", "how many parameters are inputs; the others are extras"},
         {"tuple", "", "each member of the result goes to a container of its own"},
         {"start", "", "there is a start value, which makes a scan exclusive"},
         {"type", "TYPE",
          "of elements, keys, values or weights that FILE does not see; by default int"},
         {"border", "BORDER", "constant, clamp (the default), mirror or wrap"},
         {"reach", "CELLS", "for a stencil whose offsets are not constant"},
         {"steps", "COUNT", "of stencil.iterate; by default 100"},
         {"bins", "COUNT", "of a histogram; by default 256"},
         {"only", "NUMBER", "print only this one of the call's kernels"},
         {"whole", "", "keep the helpers that all kernels share, as the driver gets them"}})),
    .examples = {{"ossicle show reduce add.cl --zip multiply.cl",
                  "The fused kernel of a dot product"},
                 {"ossicle show stencil blur.cl --treat-as gpu", "A GPU's kernels, on any machine"},
                 {"ossicle show map f.cl --whole > kernel.cl", "A file for another compiler"}},
    .run = reporting<show>,
}};

}  // namespace
}  // namespace ossicle::command
