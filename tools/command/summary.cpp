#include "summary.hpp"

#include "support/text.hpp"

namespace ossicle::command {
namespace {

using detail::FunctionInfo;
using Role = FunctionInfo::Role;

std::string signature_of(const FunctionInfo& function) {
  std::vector<std::string> parameters;
  for (const FunctionInfo::Parameter& parameter : function.parameters) {
    const bool is_array = parameter.kind == FunctionInfo::Parameter::Kind::window &&
                          parameter.type.kind == detail::Type::Kind::array;
    parameters.push_back(text(parameter.spelling, parameter.name.empty() ? "" : " ", parameter.name,
                              is_array ? text('[', parameter.type.count, ']') : ""));
  }
  return text(function.role == Role::kernel ? "kernel " : "", function.result_spelling, ' ',
              function.facts.name, '(', join(parameters, ", "), ')');
}

/// Such as "dx -1..1, dy 0..?".
std::string reach_of(const FunctionInfo& function) {
  std::vector<std::string> axes;
  bool is_open = false;
  for (const auto& [before, after] : function.reach) {
    is_open |= !before || !after;
    axes.push_back(text('d', "xyz"[axes.size()], ' ', before ? text(-*before) : "?", "..",
                        after ? text(*after) : "?"));
  }
  return text(join(axes, ", "), is_open ? " (the Stencil must be given a reach)" : "");
}

bool has_two_operands(const FunctionInfo& function) {
  const std::vector<FunctionInfo::Parameter>& all = function.parameters;
  const auto is_value = [&](std::size_t k) {
    return all[k].kind == FunctionInfo::Parameter::Kind::value;
  };
  return all.size() >= 2 && is_value(0) && is_value(1) && all[0].type.name == all[1].type.name;
}

std::string facts_of(const FunctionInfo& function) {
  std::string lines;
  const auto add = [&](std::string label, const std::string& value) {
    label.resize(15, ' ');
    lines += text("  ", label, value, '\n');
  };
  const Facts& facts = function.facts;
  if (function.role == Role::function) {
    add("pure:", facts.pure              ? "yes"
                 : facts.uses_work_items ? "no, it uses work-item functions or local memory"
                                         : "no, it may have side effects");
    if (has_two_operands(function)) add("commutative:", facts.commutative ? "yes" : "not proved");
  }
  std::vector<std::string> written;
  for (const FunctionInfo::Parameter& parameter : function.parameters) {
    if (parameter.written) written.push_back(parameter.name);
  }
  if (!written.empty() || function.role != Role::snippet) {
    add(function.role == Role::snippet ? "stores:" : "writes:",
        written.empty() ? "no parameter" : join(written, ", "));
  }
  if (!function.reach.empty()) add("reach:", reach_of(function));
  if (function.uses_doubles) add("needs:", "double");
  if (!function.device_macros.empty()) add("device macros:", join(function.device_macros, ", "));
  return lines;
}

}  // namespace

std::string summary_of(const detail::SourceInfo& source) {
  std::string all;
  for (const FunctionInfo& function : source.functions) {
    all += text(function.file, ':', function.line, ": ", signature_of(function), '\n',
                facts_of(function));
  }
  return all;
}

}  // namespace ossicle::command
