#pragma once

#include "rewriter/terms.hpp"
#include "rewriter/unit.hpp"

namespace ossicle::rewriter {

/// What a function of two operands gives for symbols. Each list has one term for each number in a
/// value: lanes, members and array elements, flattened.
struct Runs {
  Terms terms;
  std::vector<Term> first, second;
  std::vector<Term> result, swapped_result;
};

/// Nothing if the first two parameters differ in type, or if the function does what is not
/// modelled, such as looping or writing through a pointer.
std::optional<Runs> run_on_symbols(const Unit& unit, const clang::FunctionDecl& function,
                                   bool also_swapped);

}  // namespace ossicle::rewriter
