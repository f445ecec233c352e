#pragma once

#include <istream>
#include <string>
#include <utility>

#include <ossicle/source.hpp>

namespace skelcl {

class Source {
 public:
  Source() = default;
  Source(const char* text) : text_(ossicle::Source(text).text()) {}
  Source(std::string text) : text_(std::move(text)) {}
  Source(std::istream& stream) : text_(ossicle::Source(stream).text()) {}
  Source(std::istream&& stream) : Source(stream) {}

  operator std::string() const { return text_; }
  void append(const std::string& text) { text_ += '\n' + text; }

 private:
  std::string text_;
};

}  // namespace skelcl
