#pragma once

#include <set>

#include "rewriter/wrapping.hpp"
#include "support/library_items.hpp"

namespace ossicle::rewriter {

/// The text that a source is compiled after: structs, positions, views, windows, lines, random
/// numbers and device macros. It holds only what the source names, and nothing that the source
/// defines for itself.
class Prelude {
 public:
  Prelude(const std::vector<const Type*>& visible, const Macros& device);

  /// Asks its library about each identifier that is mentioned from now on.
  void draw_on(const Wrapping& wrapping) { wrapping_ = &wrapping; }

  /// Notes an identifier that occurs in the source.
  void mention(const std::string& identifier);
  /// Notes a name that the source defines at file scope.
  void give_way(const std::string& name) { taken_.insert(name); }
  /// Likewise for names that it has defined again. Structs go first, and take their accessors with
  /// them, which OSSICLE_ELEMENT may have been right to declare.
  void give_way(const std::vector<std::string>& redefined);

  std::string text() const;
  std::vector<std::string> tested_macros() const { return {tested_.begin(), tested_.end()}; }

 private:
  using Item = LibraryItem;

  void add_struct(const Type& type);
  void add_view(const std::string& name);
  void add_accessors(const std::string& name);
  void add_library(std::string_view library);
  std::string accessor_macro() const;

  const Macros* device_;
  const Wrapping* wrapping_ = nullptr;
  std::map<std::string, const Type*> structs_;
  std::vector<Item> items_;  // each after those that it needs
  std::set<std::string> mentioned_;
  std::set<std::string> taken_;
  std::set<std::string> tested_;
};

}  // namespace ossicle::rewriter
