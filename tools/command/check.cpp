#include <algorithm>
#include <iostream>

#include <ossicle/detail/inspect.hpp>
#include <ossicle/error.hpp>

#include "inspected.hpp"
#include "shared_options.hpp"
#include "stamp.hpp"
#include "summary.hpp"
#include "support/text.hpp"

namespace ossicle::command {
namespace {

using detail::InspectedFor;
using detail::SourceInfo;

struct Target {
  InspectedFor macros;
  /// For messages.
  std::string name;
};

/// Without `--devices`, no driver is loaded, so a build machine needs none.
std::vector<Target> targets_of(const Arguments& arguments) {
  std::vector<Target> targets;
  if (arguments.has("devices")) {
    for (const DeviceInfo& device : Context::current().devices()) {
      targets.push_back({{targets.size()}, device.name});
    }
    return targets;
  }
  const std::optional<std::string> kind = arguments.value("treat-as");
  if (kind) expect_one_of(*kind, {"cpu", "gpu"}, "kind of device");
  if (kind != "cpu") targets.push_back({{.kind = DeviceKind::gpu}, "a GPU"});
  if (kind != "gpu") targets.push_back({{.kind = DeviceKind::cpu}, "a CPU"});
  return targets;
}

bool is_snippet(const Source& source) {
  try {
    return !detail::inspect_snippet(source).functions.empty();
  } catch (const SourceError&) {
    return false;
  }
}

/// For a source that is right, but needs what only a program would give it.
std::string advice_for(const Source& source, const std::string& messages, bool as_snippet) {
  if (!as_snippet && is_snippet(source)) return "note: as a Snippet it is right; add --snippet\n";
  return messages.find("unknown type name") == std::string::npos ||
                 messages.find("did you mean") != std::string::npos
             ? ""
             : "note: if the program gives that type, describe it with --structs or --define\n";
}

/// Reports on one source, and appends the files that it includes. Returns whether it is right.
bool check_source(const Source& source, const Arguments& arguments,
                  const std::vector<Target>& targets, std::vector<std::string>& files) {
  const bool as_snippet = arguments.has("snippet");
  std::vector<SourceInfo> found;
  for (const Target& target : targets) {
    try {
      found.push_back(
          (as_snippet ? detail::inspect_snippet : detail::inspect)(source, target.macros));
    } catch (const SourceError& error) {
      std::cerr << as_diagnostics(error.what(), "error")
                << (found.empty() ? advice_for(source, error.what(), as_snippet)
                                  : text("note: that is as compiled for ", target.name, '\n'));
      return false;
    }
    const SourceInfo& info = found.back();
    files.insert(files.end(), info.included.begin(), info.included.end());
    if (std::ranges::count(found, info.warnings, &SourceInfo::warnings) == 1) {
      std::cerr << as_diagnostics(info.warnings, "warning");
    }
  }
  if (arguments.has("quiet")) return true;

  std::cerr << as_diagnostics(join(found[0].refusals, "\n"), "note");
  const auto is_like_first = [&](const SourceInfo& info) {
    return summary_of(info) == summary_of(found[0]);
  };
  const bool all_alike = std::ranges::all_of(found, is_like_first);
  for (std::size_t k = 0; k < (all_alike ? 1 : found.size()); ++k) {
    std::cout << (all_alike ? "" : text("For ", targets[k].name, ":\n")) << summary_of(found[k]);
  }
  return true;
}

int check(const Arguments& arguments) {
  const std::vector<std::string> paths = arguments.operands();
  if (paths.empty()) throw UsageError("FILE is missing");
  std::optional<Context::Scope> scope;
  if (arguments.has("devices")) scope.emplace(chosen_context(arguments));
  const std::vector<Target> targets = targets_of(arguments);

  const InspectedSources sources(arguments);
  std::vector<std::string> files = sources.files_read();
  bool all_right = true;
  for (const std::string& path : paths) {
    files.push_back(path);
    try {
      all_right &= check_source(sources.file(path), arguments, targets, files);
    } catch (const SourceError& error) {
      std::cerr << as_diagnostics(error.what(), "error");
      all_right = false;
    }
  }
  if (!all_right) return failure;
  if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
  if (const auto stamp = arguments.value("stamp")) write_stamp(*stamp, files);
  return success;
}

const Registration registration{{
    .name = "check",
    .summary = "Check OpenCL C files, and say what Ossicle finds in them",
    .operands = "FILE...",
    .description =
        "Compiles each FILE as a skeleton or a Program would, once for a GPU and once for\n"
        "a CPU. Prints the errors, or else the signature and the facts of each function\n"
        "that can be called. It needs no driver. A FILE of - is standard input.",
    .options = with_inspection_options(
        {{"snippet", "", "the files are the sources of Snippets"},
         {"devices,d", "LIST", "compile with the macros of these real devices"},
         {"treat-as", "KIND", "compile only for a cpu or a gpu"},
         {"quiet,q", "", "print only errors and warnings"},
         {"stamp", "FILE",
          "after a success, write FILE, and in FILE.d a rule for make that lists every file "
          "that was read"}}),
    .examples = {{"ossicle check blur.cl -D RADIUS=3", "Find mistakes without running anything"},
                 {"ossicle check -q kernels/*.cl --build-options=-Werror", "Fail on warnings too"},
                 {"ossicle check --snippet particles.cl -D HAS_ball", "A Snippet's source"}},
    .run = reporting<check>,
}};

}  // namespace
}  // namespace ossicle::command
