#pragma once

#include <concepts>
#include <functional>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace pvsutil::cmdline {

struct Short {
  explicit Short(char letter) : word{'-', letter} {}
  std::string word;
};

struct Long {
  explicit Long(const std::string& name) : word("--" + name) {}
  std::string word;
};

/// The Short and Long names of one option.
struct Flags {
  template <class First, class... Rest>
  explicit Flags(const First& first, const Rest&... rest) : words{first.word, rest.word...} {}
  std::vector<std::string> words;
};

struct Description {
  explicit Description(std::string words) : text(std::move(words)) {}
  std::string text;
};

template <class T>
struct Default {
  explicit Default(T given) : value(std::move(given)) {}
  T value;
};

/// What the parser knows of an option of any type.
class BaseOption {
 public:
  BaseOption(Flags names, Description about, bool takes)
      : flags(std::move(names)), description(std::move(about)), takes_value(takes) {}
  virtual ~BaseOption() = default;

  virtual bool has_value() const = 0;
  virtual void assign(const std::string& word) = 0;
  const std::string& name() const { return flags.words.back(); }

  Flags flags;
  Description description;
  bool takes_value;
  /// For the help, such as `default: 5`.
  std::string remark = "required";
};

/// What `Arg` returns.
template <class T>
class Option : public BaseOption {
 public:
  Option(Flags names, Description about, std::optional<T> initial,
         std::function<T(const std::string&)> convert)
      : BaseOption(std::move(names), std::move(about), !std::is_same_v<T, bool>),
        value_(std::move(initial)),
        convert_(std::move(convert)) {
    if (!value_) return;
    std::ostringstream text;
    if constexpr (requires { text << *value_; }) text << "default: " << std::boolalpha << *value_;
    remark = text.str();
  }

  const T& getValue() const {
    if (!value_) throw std::invalid_argument(name() + " is missing");
    return *value_;
  }
  operator T() const { return getValue(); }

  bool has_value() const override { return value_.has_value(); }
  void assign(const std::string& word) override {
    if constexpr (std::is_same_v<T, bool>) {
      value_ = true;
    } else {
      value_.emplace(convert_(word));
    }
  }

 private:
  std::optional<T> value_;
  std::function<T(const std::string&)> convert_;
};

/// Reads a whole word with `>>`.
template <class T>
struct Extract {
  T operator()(const std::string& word) const {
    if constexpr (std::is_same_v<T, std::string>) {
      return word;
    } else {
      std::istringstream stream(word);
      T value{};
      const bool wraps = std::is_unsigned_v<T> && (stream >> std::ws).peek() == '-';
      char rest = 0;
      if (wraps || !(stream >> value) || stream >> rest) {
        throw std::invalid_argument("'" + word + "' is not a value of its type");
      }
      return value;
    }
  }
};

/// An option that must be given. `convert` turns the word into the value.
template <class T, std::invocable<const std::string&> Convert = Extract<T>>
Option<T> Arg(Flags flags, Description description, Convert convert = {}) {
  return {std::move(flags), std::move(description), std::nullopt, std::move(convert)};
}

template <class T, class Given, std::invocable<const std::string&> Convert = Extract<T>>
Option<T> Arg(Flags flags, Description description, const Default<Given>& initial,
              Convert convert = {}) {
  return {std::move(flags), std::move(description), static_cast<T>(initial.value),
          std::move(convert)};
}

}  // namespace pvsutil::cmdline
