#include <ossicle/detail/combiner.hpp>

#include <ossicle/map.hpp>

#include "function/function.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace ossicle::detail {
namespace {

/// Combines copies with a Zip.
class DeviceCombiner final : public Combiner, private Elementwise {
 public:
  DeviceCombiner(const Source& source, const Type& type, const void* identity, bool vouched_for)
      : Combiner(type, identity),
        Elementwise("Distribution::copy", source, {{&type}, false, {&type, &type}}, {}) {
    if (!facts().pure || parameter_count() != 2) {
      throw SourceError(
          "Distribution::copy: the function that combines copies must be pure, and take "
          "two elements and nothing else");
    }
    const std::string& counterexample = function()->common().counterexample;
    if (!vouched_for && !counterexample.empty()) {
      throw ArgumentError(text(
          "Distribution::copy: the function that combines copies is not associative, so the "
          "result would depend on the number of devices: ",
          counterexample,
          ".\nIf it is associative on your data, give it as a Reduce with {.associative = true}"));
    }
  }

  void combine(Array& total, const Array& copy) const override {
    run(std::array{writing(total)}, std::array{reading(total), reading(copy)});
  }

 private:
  std::size_t parameter_count() const { return function()->common().parameters.size(); }
};

}  // namespace

Combiner::Combiner(const Type& type, const void* identity)
    : type_(&type),
      identity_(static_cast<const std::byte*>(identity),
                static_cast<const std::byte*>(identity) + type.size) {}

void require_exact_identity(const Type& given, const void* identity, const Type& element) {
  std::uint64_t converted = 0;
  if (!convert_number(given.number, identity, element.number, &converted)) {
    throw ArgumentError(text("Distribution::copy: the identity is ",
                             number_text(given.number, identity), ", which ", element.name,
                             " cannot hold exactly"));
  }
}

std::shared_ptr<const Combiner> device_combiner(const Source& source, const Type& type,
                                                const void* identity, bool vouched_for) {
  return std::make_shared<DeviceCombiner>(source, type, identity, vouched_for);
}

}  // namespace ossicle::detail
