#pragma once

#include "snippet/entry.hpp"

// The types and functions that snippets have beyond those of any source.
namespace ossicle::skeletons {

/// What a type's name, such as `real3` or `int_lists`, stands for.
struct Meaning {
  const Type* element = nullptr;
  /// `value` unless it is a view.
  Kind kind = Kind::value;
  /// It is named after `real` or `integer`.
  bool follows_precision = false;

  /// Such as `float3_field`.
  std::string plain_name() const;
};

std::optional<Meaning> meaning_of(std::string_view name, Precision precision);

/// `float` or `double`.
Number real_number(Precision precision);

/// A way in which the elements behind a view are stored.
struct Format {
  std::string view;
  Number number;
};

/// The prelude's items for an identifier; see `rewriter::Wrapping`.
std::string library_items(const std::string& identifier, Precision precision,
                          const std::vector<Format>& formats);

/// One element in memory, for generated code.
struct Location {
  const char* space;
  std::string pointer;
  const char* index;
  Number stored;
  /// A condition: a store may change a value that does not fit.
  const char* saturates = "false";
  /// What a message calls the container if it may not.
  std::string name = "elements";
};

/// An expression of this type, and a statement that stores one.
std::string read_code(const Type& type, const Location& from);
std::string write_code(const Type& type, const std::string& value, const Location& to);

}  // namespace ossicle::skeletons
