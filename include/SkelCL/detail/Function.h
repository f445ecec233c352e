#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <ossicle/error.hpp>
#include <ossicle/prototype.hpp>
#include <ossicle/skeleton.hpp>

#include <SkelCL/detail/DeviceList.h>
#include <SkelCL/detail/Preamble.h>

namespace skelcl::detail {

/// How a skeleton calls the user's function.
struct Convention {
  const char* skeleton;
  /// The types that Ossicle expects and passes; where one is empty, the function's own.
  std::string result;
  std::vector<std::string> inputs;
  /// Shows a source the OSSICLE_STRUCTs of the signature.
  void (*uses)(ossicle::Source&);
  /// The function's leading arguments, made from `skelcl_0` and so on; if none, the inputs.
  std::vector<std::string> arguments = {};
  /// Device-side names that come before the common definitions, and after them.
  std::string positions = {};
  std::string accessors = {};
};

/// Numbers convert to and from the function's types, as in any C call. Other types must match.
template <class T>
std::string passed_as() {
  return std::is_arithmetic_v<T> || std::is_void_v<T> ? ossicle::device_name<T>() : "";
}

template <class R, class... Inputs>
Convention convention(const char* skeleton) {
  return {skeleton, passed_as<R>(), {passed_as<Inputs>()...}, [](ossicle::Source& source) {
            (source.uses<R>(), ..., source.uses<Inputs>());
          }};
}

/// One of the function's parameters for extra arguments.
struct Parameter {
  std::string name;
  std::string type;
  bool is_matrix = false;
  bool written = false;
  /// In bytes; 0 unless it is an integer, or points to global ones.
  std::size_t integer_size = 0;
  bool is_signed = false;
  bool points_to_integers = false;
};

/// Makes a source for Ossicle from one for SkelCL, by putting the device-side names before it and
/// a function with Ossicle's conventions after it.
///
///   int func(Index i, float_matrix_t m) { ... }
/// becomes
///   typedef size_t Index;
///   typedef struct { __global float* data; unsigned int col_count; } float_matrix_t;
///   int skelcl_user_func(Index i, float_matrix_t m) { ... }
///   int func(long i, __global float* m, uint m_col_count) {
///     float_matrix_t skelcl_matrix_m = {m, m_col_count};
///     return skelcl_user_func(i, skelcl_matrix_m);
///   }
class Function {
 public:
  Function(std::string text, std::string name, Convention convention)
      : text_(std::move(text)),
        name_(std::move(name)),
        convention_(std::move(convention)),
        preamble_(text_) {
    context();
    const ossicle::Prototype prototype = parse();
    name_ = prototype.name;
    wrap(prototype);
  }

  const std::string& text() const { return text_; }
  const std::string& name() const { return name_; }
  std::string description() const { return convention_.skeleton + (" \"" + name_ + '"'); }
  const std::vector<Parameter>& extras() const { return extras_; }

  ossicle::Source adapted() const {
    return source("#undef " + name_ + "\n#undef IndexPoint\n" + wrapper_, name_,
                  {{name_, "skelcl_user_" + name_}});
  }

  /// A source whose function of an Index gives `expression`, as the first input's type.
  ossicle::Source constant(const std::string& expression) const {
    return source(first_type_ + " skelcl_id(long skelcl_0) { " + first_type_ +
                      " skelcl_value =\n#line 1 \"<id>\"\n" + expression +
                      "\n; return skelcl_value; }\n",
                  "skelcl_id");
  }

  /// Takes the facts of the skeleton that was made from `adapted`.
  void learn(const ossicle::Facts& facts) {
    for (Parameter& extra : extras_)
      extra.written = std::ranges::count(facts.written, extra.name) > 0;
  }

  /// For a skeleton whose calls pass the extras of another function before this one's.
  Function as_part_of(const char* skeleton, const Function& other) const {
    Function both = *this;
    both.convention_.skeleton = skeleton;
    both.extras_.insert(both.extras_.begin(), other.extras_.begin(), other.extras_.end());
    return both;
  }

 private:
  ossicle::Source source(const std::string& after, const std::string& entry,
                         const std::map<std::string, std::string>& macros = {}) const {
    const std::size_t byte_order_mark = text_.starts_with("\xEF\xBB\xBF") ? 3 : 0;
    ossicle::Source result(preamble_.text(convention_.positions, convention_.accessors, macros) +
                           "#line 1 \"<source>\"\n" + text_.substr(byte_order_mark) +
                           "\n\n#line 1 \"SkelCL\"\n" + after);
    convention_.uses(result);
    preamble_.show_structs(result);
    return result.entry(entry);
  }

  /// A source may repeat the common definitions, which SkelCL kept from some skeletons.
  ossicle::Prototype parse() {
    try {
      return ossicle::prototype_of(source("", name_));
    } catch (const ossicle::SourceError& first) {
      preamble_.drop_definitions();
      try {
        return ossicle::prototype_of(source("", name_));
      } catch (const ossicle::SourceError&) {
        throw first;
      }
    }
  }

  static void append(std::string& list, const std::string& item) {
    list += (list.empty() ? "" : ", ") + item;
  }

  void wrap(const ossicle::Prototype& prototype) {
    const std::vector<std::string>& inputs = convention_.inputs;
    const bool as_they_are = convention_.arguments.empty();
    const std::size_t leading = as_they_are ? inputs.size() : convention_.arguments.size();
    if (prototype.parameters.size() < leading) {
      throw ossicle::SourceError(description() + ": the function needs " + std::to_string(leading) +
                                 (leading == 1 ? " parameter" : " parameters") +
                                 " for its inputs, but has " +
                                 std::to_string(prototype.parameters.size()));
    }

    std::string parameters;
    std::string arguments;
    std::string body;
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      const ossicle::Prototype::Parameter& own = prototype.parameters[k];
      const std::string& type = inputs[k].empty() ? own.type : inputs[k];
      if (k == 0) first_type_ = type;
      append(parameters, type + ' ' + (as_they_are ? own.name : "skelcl_" + std::to_string(k)));
      if (as_they_are) append(arguments, own.name);
    }
    for (const std::string& argument : convention_.arguments) append(arguments, argument);

    for (std::size_t k = leading; k < prototype.parameters.size(); ++k) {
      const ossicle::Prototype::Parameter& own = prototype.parameters[k];
      const Parameter& extra = extras_.emplace_back(describe(own));
      if (extra.is_matrix) {
        const std::string both = own.name + ", " + own.name + "_col_count";
        append(parameters, "__global " + Preamble::element_of(own.resolved_type) + "* " + own.name);
        append(parameters, "uint " + own.name + "_col_count");
        body += own.type + " skelcl_matrix_" + own.name + " = {" + both + "}; ";
      } else if (extra.points_to_integers) {
        // The container's elements may have the other sign.
        append(parameters, "__global void* " + own.name);
      } else {
        // The host hands over every integer as a signed one of 64 bits.
        append(parameters, extra.integer_size == 8 ? "long " + own.name : own.declaration);
      }
      append(arguments, extra.is_matrix ? "skelcl_matrix_" + own.name : own.name);
    }

    const std::string& result = convention_.result.empty() ? prototype.result : convention_.result;
    wrapper_ = result + ' ' + name_ + '(' + parameters + ") { " + body +
               (result == "void" ? "" : "return ") + "skelcl_user_" + name_ + '(' + arguments +
               "); }\n";
  }

  Parameter describe(const ossicle::Prototype::Parameter& own) const {
    Parameter extra{own.name, own.type, preamble_.is_matrix(own.resolved_type)};
    std::string type = own.resolved_type;
    const bool is_global = type.ends_with(" *") && type.find("__global ") != std::string::npos;
    for (const std::string word : {"__global ", "const ", "volatile ", " *"}) {
      const std::size_t place = type.find(word);
      if (is_global && place != std::string::npos) type.erase(place, word.size());
    }
    std::size_t size = 1;
    for (const std::string integer : {"char", "short", "int", "long"}) {
      const bool is_signed = type == integer || type == "signed " + integer;
      if (is_signed || type == "unsigned " + integer) {
        extra.integer_size = size;
        extra.is_signed = is_signed;
        extra.points_to_integers = is_global;
      }
      size *= 2;
    }
    return extra;
  }

  std::string text_;
  std::string name_;
  Convention convention_;
  Preamble preamble_;
  std::string first_type_;
  std::string wrapper_;
  std::vector<Parameter> extras_;
};

}  // namespace skelcl::detail
