#include <ossicle/error.hpp>

#include "rewriter/frames.hpp"
#include "rewriter/maths.hpp"
#include "rewriter/parse.hpp"
#include "rewriter/passes.hpp"
#include "support/text.hpp"

namespace ossicle::rewriter {
namespace {

void run_passes(const Unit& unit, const Source& source, const std::vector<const Type*>& visible,
                Entry kind, Module& module) {
  const clang::FunctionDecl& entry =
      kind == Entry::kernel ? find_kernel(unit, source.entry()) : find_entry(unit, source.entry());
  const Functions functions = reachable_functions(unit, entry);
  check_names(unit);
  read_signature(unit, entry, module);
  check_layouts(unit, visible);
  module.frames = measure_frames(unit, functions);

  Edits edits;
  Loops unrolled;
  module.reads = find_reads(unit, functions, edits, unrolled);
  module.effects = find_effects(unit, functions, unrolled);
  const std::vector<bool> written = find_writes(unit, entry);
  for (std::size_t k = 0; k < written.size(); ++k) {
    Parameter& parameter = module.parameters[k];
    parameter.written |= written[k] && (parameter.kind == Parameter::Kind::global ||
                                        parameter.kind == Parameter::Kind::view);
    module.effects.side_effects |= written[k];
    module.effects.work_items |= parameter.kind == Parameter::Kind::local;
  }
  module.commutative =
      !module.effects.side_effects && !module.effects.work_items && is_commutative(unit, entry);
  module.is_plain_sum = is_plain_sum(entry);
  module.counterexample = refute_associativity(unit, entry);

  if (kind == Entry::function && source.wrapping() == nullptr) {
    module.row_tables = find_row_tables(unit, functions, module);
  }

  rename_symbols(unit, edits);
  if (kind == Entry::kernel) {
    open_kernel(unit, functions, edits, module);
  } else {
    module.takes_item = transfer_work_item(unit, functions, edits);
  }
  // A hand-written kernel means what it does in OpenCL, unless it asks for more.
  const bool checked = source.checks().value_or(kind != Entry::kernel);
  const std::string definitions =
      checked || kind != Entry::kernel
          ? make_safe(unit, functions, unrolled, kind, checked, edits, module)
          : "";
  if (kind != Entry::kernel) redirect_maths(unit, functions, edits, module);
  simplify(unit, functions, edits);
  if (kind != Entry::kernel) mark_padding(unit, edits);
  print(unit, edits, module);
  if (!definitions.empty()) module.code.insert(0, '\n' + definitions);
}

}  // namespace

Module rewrite(const Source& source, const std::vector<const Type*>& visible, const Macros& device,
               Files& files, Entry kind) {
  Module module;
  Prelude prelude(visible, device);
  parse(
      source, prelude, files,
      [&](const Unit& unit) { run_passes(unit, source, visible, kind, module); }, kind);
  if (const Wrapping* wrapping = source.wrapping()) {
    for (const std::size_t k : wrapping->read_only) module.parameters[k].written = false;
  }
  module.tested_macros = prelude.tested_macros();
  return module;
}

Survey survey(const Source& source, const Macros& device, Files& files) {
  Survey found;
  Prelude prelude(source.used_types(), device);
  found.warnings = parse(
      source, prelude, files, [&](const Unit& unit) { found.kernels = kernel_names(unit); },
      Entry::kernel);
  return found;
}

std::string with_prefix(std::string_view code, std::string_view prefix) {
  std::string result;
  for (const char letter : code) {
    if (letter == prefix_mark) {
      result += prefix;
    } else {
      result += letter;
    }
  }
  return result;
}

void refuse(const Place& place, const std::string& message) {
  const std::string where =
      place.line == 0 ? place.file : text(place.file, ':', place.line, ':', place.column);
  throw SourceError(text(where, ": ", message), place.line, place.column);
}

Place Unit::place(clang::SourceLocation location) const {
  const clang::SourceManager& sources = ast.getSourceManager();
  const clang::PresumedLoc found = sources.getPresumedLoc(sources.getFileLoc(location));
  if (found.isInvalid()) return {};
  return {found.getFilename(), static_cast<int>(found.getLine()),
          static_cast<int>(found.getColumn())};
}

bool Unit::is_built_in(const clang::Decl& declaration) const {
  const clang::SourceManager& sources = ast.getSourceManager();
  return declaration.isImplicit() ||
         sources.getFileID(sources.getExpansionLoc(declaration.getLocation())) == system_header;
}

bool Unit::is_from_prelude(const clang::Decl& declaration) const {
  const clang::SourceManager& sources = ast.getSourceManager();
  const clang::SourceLocation location = declaration.getLocation();
  return sources.getFileID(sources.getExpansionLoc(location)) == prelude ||
         sources.getFileID(sources.getSpellingLoc(location)) == prelude;
}

}  // namespace ossicle::rewriter
