#pragma once

// What the manual's fragments can use, and the program that runs those of one page.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <map>
#include <numeric>
#include <source_location>
#include <string>
#include <vector>

#include <ossicle/ossicle.hpp>

using namespace ossicle;

inline void expect(bool claim, std::source_location place = std::source_location::current()) {
  if (claim) return;
  std::fprintf(stderr, "%s:%u: this does not hold\n", place.file_name(), place.line());
  std::exit(1);
}

template <class T, int Rank>
void expect(const Container<T, Rank>& actual, const std::vector<T>& elements,
            std::source_location place = std::source_location::current()) {
  expect(std::ranges::equal(actual.read(), elements), place);
}

/// For a page that shows an error's message.
template <class Action>
void print_error(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    std::puts(error.what());
  }
}

namespace manual {

inline std::map<std::string, void (*)()> pages;

struct Page {
  Page(const char* name, void (*run)()) { pages[name] = run; }
};

}  // namespace manual

// NOLINTNEXTLINE(misc-definitions-in-headers): only fragments.cpp includes this.
int main(int /*count*/, char** arguments) { manual::pages.at(arguments[1])(); }
