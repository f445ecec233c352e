#include "support/checks.hpp"

namespace ossicle::test {

testing::AssertionResult wrong_size(std::size_t actual, std::size_t expected) {
  return testing::AssertionFailure() << "there are " << actual << " elements, not " << expected;
}

testing::AssertionResult wrong_element(std::size_t index, std::size_t size,
                                       const std::string& actual, const std::string& expected) {
  return testing::AssertionFailure()
         << "element " << index << " of " << size << " is " << actual << ", not " << expected;
}

template testing::AssertionResult same_elements(std::span<const int>, std::span<const int>);
template testing::AssertionResult same_elements(std::span<const float>, std::span<const float>);

testing::AssertionResult mentions(std::string_view text, Words words) {
  for (const std::string_view word : words) {
    if (text.find(word) == std::string_view::npos) {
      return testing::AssertionFailure() << "`" << word << "` is missing from: " << text;
    }
  }
  return testing::AssertionSuccess() << "found in: " << text;
}

template <class E>
testing::AssertionResult throws(Action action, Words words) {
  try {
    action();
  } catch (const E& error) {
    return mentions(error.what(), words);
  } catch (const std::exception& error) {
    return testing::AssertionFailure() << "another type was thrown: " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

template testing::AssertionResult throws<Error>(Action, Words);
template testing::AssertionResult throws<SourceError>(Action, Words);
template testing::AssertionResult throws<ArgumentError>(Action, Words);
template testing::AssertionResult throws<IndexError>(Action, Words);
template testing::AssertionResult throws<DeviceError>(Action, Words);
template testing::AssertionResult throws<OutOfMemory>(Action, Words);

testing::AssertionResult fails_at_line(int line, Action action, Words words) {
  try {
    action();
  } catch (const SourceError& error) {
    if (error.line() == line) return mentions(error.what(), words);
    return testing::AssertionFailure()
           << "the line is " << error.line() << ", not " << line << ": " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace ossicle::test
