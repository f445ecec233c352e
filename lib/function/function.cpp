#include "function/function.hpp"

#include <map>

#include <ossicle/error.hpp>

#include "function/faults.hpp"
#include "function/fields.hpp"
#include "rewriter/wrapping.hpp"
#include "runtime/trace_file.hpp"
#include "support/text.hpp"

namespace ossicle::graph {
namespace {

std::string driver_options(const Source& source) {
  // The source has been checked, so a driver's warnings would be about generated code.
  std::string options = "-cl-std=CL1.2 -w";
  for (const std::string& option : source.options()) {
    if (option != "-Werror" && !option.starts_with("-cl-std=")) options += ' ' + option;
  }
  return options;
}

std::string result_name(const detail::Signature& signature) {
  std::vector<std::string> names;
  names.reserve(signature.results.size());
  for (const Type* type : signature.results) names.push_back(type->name);
  if (signature.tuple) return text("std::tuple<", join(names, ", "), '>');
  return names.empty() ? "void" : names[0];
}

std::optional<std::string> input_mismatch(const detail::Signature& signature, std::size_t input,
                                          const Parameter& parameter) {
  using Kind = Parameter::Kind;
  using Reads = detail::Signature::Reads;
  const Type& type = *signature.inputs[input];
  if (signature.reads == Reads::lines && parameter.kind != Kind::line) {
    return text("declare it as `", type.name, "_line`");
  }
  const bool fits = signature.reads == Reads::lines || parameter.kind == Kind::value ||
                    (signature.reads == Reads::windows && parameter.kind == Kind::window);
  if (fits) return graph::mismatch(type, parameter);
  return signature.reads == Reads::windows ? text("declare it as `", type.name, "_window`") : "";
}

void merge_reads(rewriter::WindowReads& all, const rewriter::WindowReads& more) {
  all.rank = std::max(all.rank, more.rank);
  all.count = all.count && more.count ? std::max(all.count, more.count) : std::nullopt;
  for (std::size_t k = 0; k < 6; ++k) {
    rewriter::WindowReads::Side& side = all.sides[k / 2][k % 2];
    const rewriter::WindowReads::Side& other = more.sides[k / 2][k % 2];
    const auto bound = side.bound && other.bound ? std::max(side.bound, other.bound) : std::nullopt;
    if (other.known > side.known) side = other;
    side.bound = bound;
    if (!other.bound) all.unbounded_at = more.unbounded_at;
  }
}

std::optional<std::string> result_mismatch(const detail::Signature& signature,
                                           const Module& module) {
  const rewriter::Declared& result = module.result;
  const std::vector<const Type*>& wanted = signature.results;
  if (wanted.empty() != (result.type.kind == Type::Kind::nothing)) return "";
  if (wanted.empty()) return std::nullopt;
  if (signature.any_integer && result.type.kind == Type::Kind::number &&
      !is_floating(result.type.number)) {
    return std::nullopt;
  }
  if (!signature.tuple) {
    return is_bool(*wanted[0]) && !is_bool(result.type) ? "" : mismatch(*wanted[0], result);
  }
  const std::vector<Member>& members = result.type.members;
  if (result.type.kind != Type::Kind::record || members.size() != wanted.size()) {
    return "a tuple needs a struct with " + count_of(wanted.size(), "member");
  }
  for (std::size_t k = 0; k < wanted.size(); ++k) {
    const auto reason = ossicle::mismatch(*wanted[k], members[k].type);
    if (!reason && module.member_codes[k].empty()) {
      return text("member `", members[k].name, "` is an array or a struct without a name");
    }
    if (reason) {
      return text("member `", members[k].name, "` is ", members[k].type.name, ", not ",
                  wanted[k]->name, because(reason.value_or("")));
    }
  }
  return std::nullopt;
}

rewriter::Macros tested_by(const Module& module, const rewriter::Macros& device) {
  rewriter::Macros macros;
  for (const auto& macro : device) {
    if (std::ranges::binary_search(module.tested_macros, macro.first)) macros.insert(macro);
  }
  return macros;
}

/// A hand-written kernel's code no longer has its parameter list.
std::string parameter_facts(const Module& module) {
  std::string facts;
  for (const Parameter& parameter : module.parameters) {
    facts += text(static_cast<int>(parameter.kind), parameter.restricted, parameter.written,
                  parameter.code, ' ', parameter.type.name, ',');
  }
  return facts;
}

bool same_parameter(const Parameter& a, const Parameter& b) {
  if (a.kind == Parameter::Kind::image) return a.code == b.code;
  return a.kind == b.kind && a.view_rank == b.view_rank && !ossicle::mismatch(a.type, b.type);
}

}  // namespace

std::optional<std::string> mismatch(const Type& host, const rewriter::Declared& declared) {
  if (is_bool(host) && declared.type.name == "uchar") return std::nullopt;
  auto reason = ossicle::mismatch(host, declared.type);
  const bool other_struct =
      declared.provided && host.kind == Type::Kind::record && host.name != declared.type.name;
  return !reason && other_struct ? "" : reason;
}

void refuse(const Function& function, const std::string& message) {
  throw ArgumentError(text(function.description(), ": ", message));
}

std::string because(const std::string& reason) { return reason.empty() ? "" : ": " + reason; }

Function::Function(const char* skeleton, const Source& source, detail::Signature signature)
    : skeleton_(skeleton),
      source_(source.found()),
      signature_(std::move(signature)),
      table_(MacroTable::current()) {
  parse_first();
}

Function::Function(Source source, rewriter::Files files, MacroTable table)
    : skeleton_("Kernel"),
      source_(std::move(source)),
      kind_(rewriter::Entry::kernel),
      table_(std::move(table)),
      files_(std::move(files)) {
  parse_first();
}

Function::Function(const char* operation)
    : skeleton_(operation),
      source_(""),
      description_(operation),
      options_(driver_options(source_)),
      options_digest_(digest_of(options_)),
      identity_(digest_of(description_).low),
      variants_(1) {
  variants_.front().digest = digest_of(description_);
}

Function::Function(const Function& other, Source source, detail::Signature signature)
    : skeleton_(other.skeleton_),
      source_(std::move(source)),
      signature_(std::move(signature)),
      table_(other.table_),
      files_(other.files_) {
  parse_first();
}

std::shared_ptr<const Function> Function::with_rows_as_inputs(
    std::span<const Type* const> types) const {
  // Another device may see other uses of the tables.
  if (!common_.row_tables || !common_.tested_macros.empty()) return nullptr;
  if (with_rows_) return *with_rows_;
  detail::Signature signature = signature_;
  const auto position = static_cast<std::ptrdiff_t>(common_.row_tables->position);
  signature.inputs.insert(signature.inputs.begin() + position + 1, types.begin(), types.end());
  with_rows_.emplace();
  try {
    with_rows_->reset(
        new Function(*this, source_.with_text(common_.row_tables->text), std::move(signature)));
  } catch (const SourceError&) {
    return nullptr;  // such as for an earlier declaration of the entry, which no longer agrees
  }
  return *with_rows_;
}

void Function::parse_first() {
  options_ = driver_options(source_);
  options_digest_ = digest_of(options_);
  common_ = add_variant(table_.typical()).module;
  common_.code.clear();
  identity_ = digest_of(text(description_, source_.text())).low;
}

const Function::Variant& Function::add_variant(const rewriter::Macros& device) const {
  std::vector<const Type*> visible = signature_.inputs;
  visible.insert(visible.end(), signature_.results.begin(), signature_.results.end());
  visible.insert(visible.end(), source_.used_types().begin(), source_.used_types().end());
  const runtime::trace::HostSpan span;
  Module module = rewriter::rewrite(source_, visible, device, files_,
                                    signature_.any_integer ? rewriter::Entry::bin : kind_);
  if (span) {
    span.end("parse", text("parse ", skeleton_, " \"", module.entry, '"'),
             runtime::trace::Details().add("source", source_.name()));
    // A program that opens no device has no clean-up at its exit.
    runtime::trace::File::get()->flush();
  }
  const rewriter::Wrapping* wrapping = source_.wrapping();
  if (variants_.empty())
    description_ =
        text(skeleton_, " \"", wrapping != nullptr ? wrapping->wrapped : module.entry, '"');
  spread_fields(module, signature_.tuple);
  check_signature(module);
  if (!variants_.empty()) merge(module);

  const Digest digest =
      digest_of(text(options_, '\0', description_, '\0', module.entry, '\0', signature_.tuple, '\0',
                     signature_.inputs.size(), '\0', signature_.results.size(), '\0',
                     parameter_facts(module), '\0', module.code));
  rewriter::Macros macros = tested_by(module, device);
  auto explainer = module.checks ? explainer_for(description_, *module.checks) : nullptr;
  return variants_.emplace_back(
      Variant{std::move(macros), std::move(module), digest, std::move(explainer)});
}

void Function::check_signature(const Module& module) const {
  const std::string name = text(skeleton_, " \"", module.entry, "\": ");
  const std::vector<const Type*>& inputs = signature_.inputs;
  if (module.parameters.size() < inputs.size()) {
    rewriter::refuse(module.place,
                     text(name, "the function needs ", count_of(inputs.size(), "parameter"),
                          " for its inputs, but has ", module.parameters.size()));
  }
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    const Parameter& parameter = module.parameters[k];
    const auto reason = input_mismatch(signature_, k, parameter);
    if (reason) {
      rewriter::refuse(parameter.place,
                       text(name, "the C++ signature has `", inputs[k]->name, "`, but parameter `",
                            parameter.name, "` is `", parameter.spelling, '`', because(*reason)));
    }
  }
  for (const Parameter& extra : std::span(module.parameters).subspan(inputs.size())) {
    if (extra.element_code.empty()) continue;
    rewriter::refuse(extra.place, text(name, "parameter `", extra.name, "` is `", extra.spelling,
                                       "`, but the C++ signature has no input for it"));
  }
  if (const auto reason = result_mismatch(signature_, module)) {
    rewriter::refuse(module.place, text(name, "the C++ signature returns `",
                                        result_name(signature_), "`, but the function returns `",
                                        module.result.spelling, '`', because(*reason)));
  }
}

void Function::merge(const Module& module) const {
  if (!std::ranges::equal(common_.parameters, module.parameters, same_parameter)) {
    rewriter::refuse(module.place, description_ + ": the parameters must not depend on the device");
  }
  for (std::size_t k = 0; k < module.parameters.size(); ++k) {
    common_.parameters[k].written |= module.parameters[k].written;
  }
  rewriter::Effects& effects = common_.effects;
  effects.side_effects |= module.effects.side_effects;
  effects.work_items |= module.effects.work_items;
  effects.loops |= module.effects.loops;
  effects.indexes |= module.effects.indexes;
  effects.cost = std::max(effects.cost, module.effects.cost);
  if (!common_.checks) common_.checks = module.checks;
  merge_reads(common_.reads, module.reads);
  common_.commutative &= module.commutative;
}

const Function::Variant& Function::on(const runtime::Device& device) const {
  if (common_.tested_macros.empty()) return variants_.front();
  const auto seen = std::ranges::find(seen_, &device, &Seen::device);
  if (seen != seen_.end()) return *seen->variant;
  const Variant& variant = variant_for(device);
  std::erase_if(seen_, [](const Seen& old) { return old.life.expired(); });
  seen_.push_back({&device, device.weak_from_this(), &variant});
  return variant;
}

const Code& Function::code_on(const runtime::Device& device) const {
  static auto* const known = new std::map<Digest, Code>;
  const Variant& variant = on(device);
  if (variant.code != nullptr) return *variant.code;
  const auto [place, is_new] = known->try_emplace(variant.digest);
  if (is_new) {
    place->second = {variant.module,           options_,
                     signature_.inputs.size(), signature_.results.size(),
                     signature_.tuple,         description_};
  }
  return *(variant.code = &place->second);
}

const Function::Variant& Function::variant_for(const runtime::Device& device) const {
  const rewriter::Macros macros = table_.of(device);
  for (const Variant& variant : variants_) {
    if (variant.macros == tested_by(variant.module, macros)) return variant;
  }
  try {
    return add_variant(macros);
  } catch (const SourceError& error) {
    throw SourceError(text(error.what(), "\nThat is ", description_, " as compiled for ",
                           device.info().name, '.'),
                      error.line(), error.column());
  }
}

}  // namespace ossicle::graph
