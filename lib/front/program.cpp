#include <ossicle/program.hpp>

#include <iomanip>
#include <sstream>

#include <ossicle/image_format.hpp>
#include "codegen/generate.hpp"
#include "front/kernel_file.hpp"
#include "ir/extras.hpp"
#include "rewriter/encoding.hpp"
#include "runtime/process.hpp"
#include "support/spelling.hpp"
#include "support/text.hpp"

namespace ossicle {
namespace {

using graph::Extra;
using graph::Parameter;

std::string trimmed(const std::string& lines) {
  constexpr std::string_view space(" \t\r\n\0", 5);
  const std::size_t first = lines.find_first_not_of(space);
  return first == std::string::npos
             ? ""
             : lines.substr(first, lines.find_last_not_of(space) + 1 - first);
}

/// Makes a source a file that can be included, under its own name and with its own line numbers.
/// Returns the directive that includes it.
std::string add_file(const std::string& name, const Source& source, rewriter::Files& files) {
  const std::string contents = rewriter::decode_text(source.text());
  if (trimmed(contents).empty()) rewriter::refuse({name}, "the source is empty");
  std::string path = name;
  std::ranges::replace_if(
      path, [](char letter) { return letter == '\n' || letter == '\r'; }, '_');
  std::ostringstream quoted;
  quoted << std::quoted(path);
  std::ranges::replace(path, '"', '_');
  files[path] = text("#line 1 ", quoted.str(), '\n', contents);
  return text("#include \"", path, "\"\n");
}

void add_settings(Source& all, const Source& source) {
  for (const Source::Define& define : source.defines()) {
    const auto other = std::ranges::find(all.defines(), define.name, &Source::Define::name);
    if (other != all.defines().end() && other->value != define.value) {
      throw SourceError(text("Program: the macro `", define.name, "` is defined both as `",
                             other->value, "` and as `", define.value, '`'));
    }
    all.define(define.name, define.value);
  }
  for (const std::string& folder : source.include_folders()) all.include_folder(folder);
  for (const std::string& option : source.options()) {
    if (std::ranges::count(all.options(), option) == 0) all.options(option);
  }
  for (const Type* type : source.used_types()) all.uses(*type);
  if (source.checks().value_or(false)) all.checked();
}

/// One source that includes them all.
Source joined(const std::vector<Source>& sources, const ProgramOptions& options,
              rewriter::Files& files) {
  if (sources.empty()) throw SourceError("Program: there are no sources");
  Source settings("");
  for (const Source& source : sources) add_settings(settings, source);
  for (const std::string& folder : options.folders) settings.include_folder(folder);
  settings.options(options.options);

  std::string includes;
  for (std::size_t k = 0; k < sources.size(); ++k) {
    const Source source = sources[k].found(settings.include_folders());
    const bool has_name = source.name() != settings.name();
    includes += add_file(has_name ? source.name() : text("<source ", k + 1, '>'), source, files);
  }
  Source all(includes);
  add_settings(all, settings);
  return all;
}

/// What generated code needs to know of the usual argument for a parameter.
Extra stand_in(const Parameter& parameter) {
  if (parameter.kind == Parameter::Kind::value) {
    const Type& type = parameter.type.name == "half" ? detail::type_of<float>() : parameter.type;
    return graph::constant(parameter, type, std::vector<std::byte>(type.size).data());
  }
  Extra extra;
  extra.parameter = &parameter;
  extra.type = &parameter.type;
  const Sampler sampler;
  const auto bytes = std::as_bytes(std::span(&sampler, 1));
  extra.bytes.assign(bytes.begin(), bytes.end());
  extra.kind = parameter.kind == Parameter::Kind::local     ? Extra::Kind::local
               : parameter.kind == Parameter::Kind::image   ? Extra::Kind::image
               : parameter.kind == Parameter::Kind::sampler ? Extra::Kind::sampler
                                                            : Extra::Kind::container;
  return extra;
}

std::string driver_log(const std::shared_ptr<const graph::Function>& kernel,
                       runtime::Device& device) {
  graph::Call call;
  call.function = kernel;
  for (const Parameter& parameter : kernel->extra_parameters()) {
    call.extras.push_back(stand_in(parameter));
  }
  graph::KernelArguments unused;
  const graph::Description text = graph::describe({&device, {}}, {&hand_written, &call}, unused);
  return trimmed(runtime::build_log(device, graph::generate(text).source));
}

}  // namespace

struct Program::State {
  State(const std::vector<Source>& sources, const ProgramOptions& options)
      : source(joined(sources, options, files)),
        names(rewriter::survey(source, table.typical(), files).kernels) {}

  rewriter::Files files;
  const graph::MacroTable table = graph::MacroTable::current();
  const Source source;
  const std::vector<std::string> names;
  std::map<std::string, std::shared_ptr<const graph::Function>> kernels;
};

Program::Program(const std::vector<Source>& sources, const ProgramOptions& options)
    : state_(std::make_shared<State>(sources, options)) {
  if (state_->names.empty()) {
    throw SourceError("Program: the sources define no kernel. Begin one with `kernel void`");
  }
}

const std::vector<std::string>& Program::kernel_names() const { return state_->names; }

Kernel Program::kernel(const std::string& name) const {
  State& state = *state_;
  if (std::ranges::count(state.names, name) == 0) {
    throw ArgumentError(text("Program: there is no kernel `", name, "`, only ",
                             quoted_list(state.names), did_you_mean(name, state.names)));
  }
  const runtime::Lock lock;
  std::shared_ptr<const graph::Function>& function = state.kernels[name];
  if (!function) {
    function = std::make_shared<graph::Function>(Source(state.source).entry(name), state.files,
                                                 state.table);
  }
  return Kernel(function);
}

std::string Program::build_log(std::size_t device) const {
  const runtime::Lock lock;
  State& state = *state_;
  runtime::Device& target = graph::current_device(device);
  std::string log;
  try {
    const rewriter::Survey found =
        rewriter::survey(state.source, state.table.of(target), state.files);
    log = found.warnings;
    for (const std::string& name : state.names) {
      if (std::ranges::count(found.kernels, name) == 0) continue;
      const Kernel one = kernel(name);
      const std::string lines = driver_log(one.function(), target);
      if (!lines.empty()) log += text('\n', one.function()->description(), ":\n", lines);
    }
  } catch (const SourceError& error) {
    log += text('\n', error.what());
  }
  return trimmed(log);
}

}  // namespace ossicle
