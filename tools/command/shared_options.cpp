#include "shared_options.hpp"

#include <iostream>

#include "support/text.hpp"

namespace ossicle::command {

std::vector<Option> with_source_options(std::vector<Option> options) {
  options.insert(
      options.end(),
      {{"define,D", "NAME[=VALUE]", "define a macro", true},
       {"unchecked", "", "leave out the checks of indices and divisors"},
       {"include,I", "FOLDER", "a further place for #include", true},
       {"entry", "NAME",
        "the function to call; by default `func`, else the only one that no other calls"},
       {"build-options", "TEXT", "OpenCL build options, such as -cl-fast-relaxed-math", true}});
  return options;
}

Source configured(Source source, const Arguments& arguments) {
  for (const auto& [option, value] : arguments.words()) {
    if (option == "define") {
      const std::size_t equals = value.find('=');
      source.define(value.substr(0, equals),
                    equals == std::string::npos ? "1" : value.substr(equals + 1));
    }
    if (option == "include") source.include_folder(value);
    if (option == "entry") source.entry(value);
    if (option == "unchecked") source.unchecked();
    if (option == "build-options") source.options(value);
  }
  return source;
}

Source source_file(const std::string& path, const Arguments& arguments) {
  return configured(path == "-" ? Source(std::cin) : Source::file(path), arguments);
}

std::vector<Option> with_device_options(std::vector<Option> options) {
  options.insert(options.end(),
                 {{"devices,d", "LIST",
                   "gpu, cpu, all or platform:device, with commas between; by default "
                   "OSSICLE_DEVICES"},
                  {"treat-as", "KIND", "give the devices the kernel shapes of a cpu or a gpu"}});
  return options;
}

Context chosen_context(const Arguments& arguments, ContextOptions options) {
  if (const auto kind = arguments.value("treat-as")) {
    expect_one_of(*kind, {"cpu", "gpu"}, "kind of device");
    options.treat_as = *kind == "gpu" ? DeviceKind::gpu : DeviceKind::cpu;
  }
  return Context(arguments.value("devices").value_or(environment("OSSICLE_DEVICES")), options);
}

}  // namespace ossicle::command
