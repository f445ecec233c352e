#pragma once

#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <ossicle/detail/type.hpp>

namespace ossicle {

namespace rewriter {
struct Wrapping;
}

/// OpenCL C 1.2 text with what is needed to compile it. The setters chain:
///
///   Source::file("blur.cl").define("RADIUS", 3).entry("blur")
class OSSICLE_API Source {
 public:
  struct Define {
    std::string name;
    std::string value;
  };

  Source(const char* text);
  Source(std::string text);
  Source(std::string_view text);
  Source(std::istream& stream);
  Source(std::istream&& stream);

  /// Errors carry the file's name, and `#include "..."` looks beside it.
  static Source file(const std::string& path);

  /// A source that is looked up when a skeleton or a Program is made from it: as a path, then in
  /// the include folders, then among those that `ossicle_embed_sources` put into the executable.
  static Source named(std::string name);

  /// Names the function to call. The default is `func`, else the only one that no other calls.
  Source& entry(std::string name);

  Source& define(std::string name, std::string value = "1");

  /// Defines a macro as a literal with exactly this type and value.
  template <class T>
    requires std::is_arithmetic_v<T>
  Source& define(const std::string& name, T value) {
    return define_number(name, detail::number_of<T>(), &value);
  }

  Source& include_folder(std::string path);

  /// Adds OpenCL build options, separated by spaces. `-D` and `-I` work too.
  Source& options(std::string_view options);

  /// Leaves out the checks of indices and divisors, for a function whose author vouches for them.
  Source& unchecked() {
    checks_ = false;
    return *this;
  }
  /// Gives a Program's kernels the checks that a skeleton's function has by default.
  Source& checked() {
    checks_ = true;
    return *this;
  }

  /// Makes an OSSICLE_STRUCT visible that is not in the skeleton's signature.
  template <class T>
  Source& uses() {
    return uses(detail::type_of<T>());
  }
  Source& uses(const detail::Type& type) {
    types_.push_back(&type);
    return *this;
  }

  /// Looks a `named` source up now, with these further folders. Any other is returned as it is.
  Source found(const std::vector<std::string>& folders = {}) const;

  const std::string& text() const { return text_; }
  /// The file's path, or `<source>`.
  const std::string& name() const { return name_; }
  const std::string& entry() const { return entry_; }
  const std::vector<Define>& defines() const { return defines_; }
  const std::vector<std::string>& include_folders() const { return include_folders_; }
  const std::vector<std::string>& options() const { return options_; }
  /// Empty unless `checked` or `unchecked` was called.
  std::optional<bool> checks() const { return checks_; }
  const std::vector<const detail::Type*>& used_types() const { return types_; }

  /// For Ossicle's own use: the code that a skeleton puts around the text, or null.
  const rewriter::Wrapping* wrapping() const { return wrapping_.get(); }
  void wrap(std::shared_ptr<const rewriter::Wrapping> code) { wrapping_ = std::move(code); }
  /// Likewise: the same source with another text.
  Source with_text(std::string text) const {
    Source other = *this;
    other.text_ = std::move(text);
    return other;
  }

 private:
  Source& define_number(const std::string& name, detail::Number number, const void* value);

  std::string text_;
  std::string name_ = "<source>";
  bool to_be_found_ = false;
  std::optional<bool> checks_;
  std::string entry_;
  std::vector<Define> defines_;
  std::vector<std::string> include_folders_;
  std::vector<std::string> options_;
  std::vector<const detail::Type*> types_;
  std::shared_ptr<const rewriter::Wrapping> wrapping_;
};

}  // namespace ossicle
