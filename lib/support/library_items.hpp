#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ossicle {

/// A piece of OpenCL C that a program gets only if it is needed.
struct LibraryItem {
  std::string name;
  std::string text;
  std::vector<std::string> needs;
};

/// Each begins with a line `//: name need...`, and follows those that it needs.
std::vector<LibraryItem> items_of(std::string_view library);

}  // namespace ossicle
