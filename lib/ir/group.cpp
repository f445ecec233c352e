#include "ir/group.hpp"

#include "support/text.hpp"

namespace ossicle::graph {
namespace {

/// Numbers for the members' results, and letters for what is stored already.
class Names {
 public:
  explicit Names(const Group& group) : group_(group) {}

  std::string of(const Value* value) {
    if (value == nullptr) return "indices";
    const auto& members = group_.members;
    const auto member = std::ranges::find(members, value->producer.get());
    if (member != members.end()) return text(member - members.begin() + 1);
    const auto index = std::ranges::find(stored_, value) - stored_.begin();
    if (index == std::ssize(stored_)) stored_.push_back(value);
    const bool is_filled = value->storage.filling({0, value->storage.capacity()}) != nullptr;
    return text(static_cast<char>('a' + index % 26), index < 26 ? "" : text(index / 26),
                is_filled ? " (filled)" : "");
  }

 private:
  const Group& group_;
  std::vector<const Value*> stored_;
};

std::string fate_of(const Node& node, const Group& group) {
  if (node.outputs.empty()) return "";
  const auto output = std::ranges::find_if(group.outputs, [&](const Group::Output& stored) {
    return std::ranges::count(node.outputs, stored.value.get()) > 0;
  });
  return output == group.outputs.end() ? ": not stored"
         : output->donor               ? ": stored in place"
                                       : ": stored";
}

}  // namespace

std::vector<std::string> listing(const Group& group) {
  const Call& lead = group.lead->call;
  std::vector<std::string> lines{text("plan for ", to_string(lead.shape),
                                      " elements, in the kernel of ", lead.function->description(),
                                      ':')};
  Names names(group);
  for (const Node* node : group.members) {
    std::vector<std::string> arguments;
    for (const Operand& input : node->call.inputs) {
      if (node->index_map() == nullptr) arguments.push_back(names.of(input.value.get()));
    }
    for (const Extra& extra : node->call.extras) {
      if (extra.value) arguments.push_back(names.of(extra.value.get()));
    }
    lines.push_back(text("  ", lines.size(), " = ", node->call.function->description(), " of ",
                         join(arguments, ", "), fate_of(*node, group)));
  }
  return lines;
}

}  // namespace ossicle::graph
