#include "core/formula/formula.h"

#include "tests/fuzz/targets/targets.h"
#include "tests/support/sample_formulas.h"

namespace natgrad::fuzz {

absl::Status FormulaText(const std::string& input) {
  std::vector<std::string> looked_up;
  const absl::StatusOr<Formula> formula = Formula::Parse(input, [&](std::string_view name) {
    looked_up.emplace_back(name);
    return sample_formulas::Lookup(name);
  });
  if (!formula.ok()) {
    Require(absl::IsInvalidArgument(formula.status()), formula.status().ToString());
    return formula.status();
  }
  Require(std::ranges::is_permutation(Must(Formula::NamesIn(input)), looked_up),
          "NamesIn gives other names than Parse looks up");
  Random random(input.size());
  for (int i = 0; i < 3; ++i) {
    const std::string broken =
        sample_formulas::BrokenPromise(*formula, sample_formulas::RandomInputs(random));
    Require(broken.empty(), broken);
  }
  return absl::OkStatus();
}

}  // namespace natgrad::fuzz
