// Objectives on one parameter "x" of spins, and options that describe them.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/boolean/polynomial.h"
#include "tests/core/driver.h"

namespace natgrad {

inline OptionValue Text(const char* text) { return {std::string(text)}; }

inline OptionValue NamesOf(const std::vector<Monomial>& monomials) {
  std::vector<OptionValue> lists;
  for (const Monomial& monomial : monomials) {
    std::vector<OptionValue> names;
    for (const int spin : monomial) names.push_back({absl::StrCat("x[", spin, "]")});
    lists.push_back({names});
  }
  return {lists};
}

inline Objective ObjectiveOf(const Polynomial& polynomial) {
  return [polynomial](const Point& x) {
    return Outcome{Evaluate(polynomial, SpinVector(x.begin(), x.end()))};
  };
}

inline Polynomial ToyProblem() { return {{{0}, 1}, {{1}, 2}, {{0, 1}, 3}}; }

// Couplings of +1 and -1 on a torus.
inline Polynomial RandomGlass(int side, uint64_t seed) {
  Random random(seed);
  Polynomial glass;
  for (int i = 0; i < side * side; ++i) {
    for (const int j : {i / side * side + (i + 1) % side, (i + side) % (side * side)}) {
      glass.push_back({{std::min(i, j), std::max(i, j)}, random.Below(2) == 0 ? 1.0 : -1.0});
    }
  }
  return Simplified(glass);
}

}  // namespace natgrad
