#pragma once

#include <boost/json/value.hpp>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

/// Allows comments and trailing commas. Throws with the line of a syntax error.
boost::json::value read_json(const std::string& path);

/// Lists within lists, all of one depth and length.
struct Table {
  std::vector<double> numbers;
  std::vector<std::size_t> extents;
};

/// A part of a JSON file that knows where it is. Members throw if it is not what they ask for.
class Node {
 public:
  using Words = std::initializer_list<std::string_view>;

  Node(const boost::json::value& value, std::string place)
      : value_(&value), place_(std::move(place)) {}

  [[noreturn]] void refuse(const std::string& message) const;

  std::vector<std::string> keys() const;
  void allow_only(const std::vector<std::string_view>& keys) const;
  std::optional<Node> find(std::string_view key) const;
  Node at(std::string_view key) const;

  bool flag() const;
  double number() const;
  std::size_t count() const;
  /// The position of its text among the words.
  std::size_t choice(Words words) const;
  /// A number has no extents.
  Table table() const;

 private:
  const boost::json::object& object() const;
  void flatten(Table& table, std::size_t depth) const;

  const boost::json::value* value_;
  std::string place_;
};
