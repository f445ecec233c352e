#pragma once

#include "rewriter/outline.hpp"
#include "snippet/library.hpp"

namespace ossicle::skeletons {

/// A parameter of a snippet's function, or its result, with what it asks of the table.
struct Slot : rewriter::Outline::Item {
  enum class Form : std::uint8_t {
    index,      ///< `Index i`
    point,      ///< `IndexPoint p`
    value,      ///< `real3 v`: a value, or this element of an attribute
    reference,  ///< `real3* v`: this element, which is stored afterwards unless it is const
    result,     ///< this element of the binding that the snippet runs over
    buffer,     ///< `global float* v` or `float_vector_t v`, as any skeleton has them
    view,       ///< `real3_field v`
  };

  Form form = Form::value;
  /// Without an element for a struct or `bool`, which are never converted.
  Meaning meaning;

  bool is_position() const { return form == Form::index || form == Form::point; }
  bool stores() const { return form == Form::result || (form == Form::reference && !is_const); }
};

/// Such as "parameter `v` is `real3`, ", to begin a message.
std::string introduce(const Slot& slot);

/// The entry or the write-back function.
struct Pass {
  /// Throws SourceError for a parameter that no binding could fill.
  Pass(const rewriter::Outline& outline, const std::string& over, Precision precision);

  /// Throws ArgumentError.
  [[noreturn]] void refuse(const std::string& message) const;

  std::string name;
  bool depends_on_device;
  /// The parameters in order, and then the result, if there is one.
  std::vector<Slot> slots;
};

}  // namespace ossicle::skeletons
