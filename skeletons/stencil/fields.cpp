#include <ossicle/fields.hpp>

#include "function/fields.hpp"
#include "function/function.hpp"
#include "support/text.hpp"

namespace ossicle::detail {
namespace {

template <class Entry>
std::vector<Entry> with_first_repeated(std::span<const Entry> list, std::size_t count) {
  std::vector<Entry> longer(count - 1, list.front());
  longer.insert(longer.end(), list.begin(), list.end());
  return longer;
}

Signature spread(Signature signature, bool gives_fields, std::size_t count) {
  signature.inputs = with_first_repeated<const Type*>(signature.inputs, count);
  if (gives_fields) signature.results.assign(count, signature.inputs[0]);
  return signature;
}

}  // namespace

FieldNeighbourhoods::FieldNeighbourhoods(const Source& source, const Signature& signature,
                                         bool gives_fields, Border border,
                                         const std::optional<Reach>& reach,
                                         std::span<const void* const> fills,
                                         std::size_t work_group_size, std::size_t count)
    : Neighbourhoods(source, spread(signature, gives_fields, count), border, reach,
                     with_first_repeated(fills, count), work_group_size),
      count_(count) {}

std::size_t FieldNeighbourhoods::count_in(const Source& source, const Signature& signature,
                                          bool gives_fields) {
  std::vector<const Type*> visible = signature.inputs;
  visible.insert(visible.end(), signature.results.begin(), signature.results.end());
  visible.insert(visible.end(), source.used_types().begin(), source.used_types().end());
  rewriter::Files files;
  const rewriter::Module module =
      rewriter::rewrite(source, visible, rewriter::typical_device(), files);

  const std::string& element = signature.inputs[0]->name;
  const std::string name = text("Stencil \"", module.entry, "\": ");
  const std::size_t count = graph::count_fields(module);
  if (count == 0) {
    rewriter::refuse(module.place, text(name, "the C++ signature has `Fields<", element,
                                        ">`, so the first parameter must be an array such as `",
                                        element, "_window fields[9]`"));
  }
  const std::vector<Member>& members = module.result.type.members;
  if (gives_fields &&
      (members.size() != 1 || mismatch(members[0].type, module.parameters[0].type))) {
    rewriter::refuse(module.place, text(name, "the C++ signature returns `Fields<", element,
                                        ">`, so the function must return a struct whose only "
                                        "member is a `",
                                        element, '[', count, "]`"));
  }
  return count;
}

void FieldNeighbourhoods::check_count(std::size_t given) const {
  if (given == count_) return;
  graph::refuse(*function(), text("the function takes ", count_of(count_, "field"),
                                  ", but the vector has ", given));
}

}  // namespace ossicle::detail
