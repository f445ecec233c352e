#pragma once

#include "rewriter/module.hpp"

namespace ossicle::rewriter {

/// How a source declares a function that need not fit a skeleton, for code that wraps it.
struct Outline {
  /// A parameter or the result. For a pointer, all but `spelling` is about what it points to.
  struct Item {
    enum class Passing : std::uint8_t { value, private_pointer, buffer, local };

    std::string name;
    Place place;
    /// As the user wrote it, which is valid code after the source.
    std::string spelling;
    /// The same without qualifiers.
    std::string code;
    /// The typedefs that lead to the type, outermost first.
    std::vector<std::string> aliases;
    /// Nothing for void, and for a struct of the prelude that holds pointers.
    Type type;
    Passing passing = Passing::value;
    bool is_const = false;
    /// The function's body names it.
    bool used = false;
    /// It is proved that the function assigns all of it, before any other use.
    bool overwritten = false;
    /// Where the function uses a pointer as one into an array.
    std::optional<Place> indexed_at;
  };

  Item result;
  std::vector<Item> parameters;
  /// The source tests device macros, so what is used and overwritten may differ on other devices.
  bool depends_on_device = false;
};

/// The entry, and then the function called `further`, if that is another and is `required` or
/// defined. Each result has its function's name and place. Throws SourceError.
std::vector<Outline> outline(const Source& source, const std::string& further, bool required,
                             const Macros& device, Files& files);

}  // namespace ossicle::rewriter
