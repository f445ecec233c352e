#include "support/library_items.hpp"

#include "support/text.hpp"

namespace ossicle {

std::vector<LibraryItem> items_of(std::string_view library) {
  constexpr std::string_view mark = "//: ";
  std::vector<LibraryItem> items;
  for (std::size_t begin = library.find(mark); begin != std::string_view::npos;) {
    const std::size_t end = library.find(mark, begin + 1);
    const std::string_view item = library.substr(begin, end - begin);
    const std::vector<std::string> words = split(item.substr(0, item.find('\n')), " \r");
    items.push_back({words[1], std::string(item), {words.begin() + 2, words.end()}});
    begin = end;
  }
  return items;
}

}  // namespace ossicle
