#include "json.hpp"

#include <algorithm>
#include <boost/json/parser.hpp>
#include <boost/json/serialize.hpp>
#include <cmath>
#include <stdexcept>

#include "common/text.hpp"

namespace json = boost::json;

namespace {

template <class Words>
std::string listed(const Words& words) {
  std::string list;
  for (const std::string_view word : words) list += (list.empty() ? "" : ", ") + std::string(word);
  return list;
}

std::string shown(const json::value& value) {
  return value.is_array() ? "a list" : value.is_object() ? "an object" : json::serialize(value);
}

}  // namespace

json::value read_json(const std::string& path) {
  std::string text = samples::read_text(path);
  // The parser ends a comment only at a line feed.
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  json::parse_options options;
  options.allow_comments = options.allow_trailing_commas = options.allow_invalid_utf8 = true;
  json::parser parser({}, options);
  boost::system::error_code error;
  // After a broken comment, the parser's count lies beyond the text.
  const std::string_view read = std::string_view(text).substr(0, parser.write(text, error));
  if (!error) return parser.release();
  throw std::runtime_error(path + ':' + std::to_string(std::ranges::count(read, '\n') + 1) +
                           ": not valid JSON: " + error.message());
}

void Node::refuse(const std::string& message) const {
  throw std::runtime_error(place_ + ": " + message);
}

const json::object& Node::object() const {
  if (!value_->is_object()) refuse("expected an object in braces, not " + shown(*value_));
  return value_->get_object();
}

std::vector<std::string> Node::keys() const {
  std::vector<std::string> all;
  for (const auto& member : object()) all.emplace_back(member.key());
  return all;
}

void Node::allow_only(const std::vector<std::string_view>& keys) const {
  for (const std::string& key : this->keys()) {
    if (std::ranges::count(keys, key) == 0) refuse('"' + key + "\" is not one of " + listed(keys));
  }
}

std::optional<Node> Node::find(std::string_view key) const {
  const json::value* member = object().if_contains(key);
  if (member == nullptr) return std::nullopt;
  return Node(*member, place_ + ": " + std::string(key));
}

Node Node::at(std::string_view key) const {
  const std::optional<Node> member = find(key);
  if (!member) refuse('"' + std::string(key) + "\" is missing");
  return *member;
}

bool Node::flag() const {
  if (!value_->is_bool()) refuse("expected true or false, not " + shown(*value_));
  return value_->get_bool();
}

double Node::number() const {
  if (!value_->is_number()) refuse("expected a number, not " + shown(*value_));
  const auto number = value_->to_number<double>();
  if (!std::isfinite(number)) refuse("the number is too large");
  return number;
}

std::size_t Node::count() const {
  const double whole = number();
  if (whole < 0 || whole > 0x1p53 || whole != std::floor(whole)) {
    refuse("expected a whole number from 0, not " + shown(*value_));
  }
  return static_cast<std::size_t>(whole);
}

std::size_t Node::choice(Words words) const {
  const json::string* text = value_->if_string();
  const auto* found =
      text != nullptr ? std::ranges::find(words, std::string_view(*text)) : words.end();
  if (found == words.end()) refuse(shown(*value_) + " is not one of " + listed(words));
  return found - words.begin();
}

Table Node::table() const {
  Table table;
  for (const json::array* list = value_->if_array(); list != nullptr;
       list = list->empty() ? nullptr : list->front().if_array()) {
    table.extents.push_back(list->size());
  }
  flatten(table, 0);
  return table;
}

void Node::flatten(Table& table, std::size_t depth) const {
  if (depth == table.extents.size()) return table.numbers.push_back(number());
  const json::array* list = value_->if_array();
  if (list == nullptr || list->size() != table.extents[depth]) {
    refuse("expected a list of " + std::to_string(table.extents[depth]) + ", like the first");
  }
  for (std::size_t k = 0; k < list->size(); ++k) {
    Node((*list)[k], place_ + '[' + std::to_string(k) + ']').flatten(table, depth + 1);
  }
}
