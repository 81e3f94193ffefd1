// Limits the size of several formulas together. Each one is limited by itself, but a short text can
// stand for a large formula, since arrays and derived values are written out in it.
#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "core/formula/formula.h"

namespace natgrad {

// A space has this many operations for its rules, as many for its conditions, and as many for its
// derived values.
inline constexpr int64_t kMaxOperationsTogether = 2'000'000;

class SizeBudget {
 public:
  // An error names no field.
  absl::Status Spend(const Formula& formula) {
    spent_ += formula.size();
    if (spent_ <= kMaxOperationsTogether) return absl::OkStatus();
    return absl::InvalidArgumentError(
        absl::StrCat("with the formulas before it, has more than ", kMaxOperationsTogether,
                     " operations once arrays and derived values are written out"));
  }

 private:
  int64_t spent_ = 0;
};

}  // namespace natgrad
