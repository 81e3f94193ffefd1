#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <stdexcept>
#include <string>
#include <vector>

#include "core/formula/formula.h"
#include "tests/support/sample_formulas.h"

namespace natgrad::sample_formulas {

inline Formula Parsed(const std::string& text, const NameLookup& lookup = Lookup) {
  absl::StatusOr<Formula> formula = Formula::Parse(text, lookup);
  if (!formula.ok()) throw std::invalid_argument(text + ": " + formula.status().ToString());
  return *formula;
}

inline std::string Refusal(const std::string& text, const NameLookup& lookup = Lookup) {
  return std::string(Formula::Parse(text, lookup).status().message());
}

// a = 2, b = 3, c = -4, x = [1, 5, 3], m = [[1, 2, 3], [4, 5, 6]], `wall µm` = 7, solver = 'sor',
// backup = 'lu', mesh = 128, layers = 4, depth = none and flag = true.
inline std::vector<double> UsualPoint() {
  return {2, 3, -4, 1, 5, 3, 1, 2, 3, 4, 5, 6, 7, 1, 0, 2, 1, 0, 0};
}

inline std::vector<bool> Without(const std::vector<int>& inputs) {
  std::vector<bool> absent(kInputCount);
  for (const int input : inputs) absent[input] = true;
  return absent;
}

inline std::optional<double> ValueOf(const std::string& text, const std::vector<int>& absent = {}) {
  const std::vector<bool> flags = Without(absent);
  return Parsed(text).Evaluate({UsualPoint(), absent.empty() ? nullptr : &flags});
}

inline std::string Repeated(const std::string& text, int times) {
  std::string repeated;
  for (int i = 0; i < times; ++i) repeated += text;
  return repeated;
}

}  // namespace natgrad::sample_formulas
