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
  const std::vector<std::string> names = Must(Formula::NamesIn(input));
  // Parse also looks up words of the language, such as pi, to refuse one that is a name too.
  std::erase_if(looked_up, [&names](const std::string& word) {
    const auto as_names = Formula::NamesIn(word);
    return std::ranges::count(names, word) == 0 && (!as_names.ok() || as_names->empty());
  });
  Require(std::ranges::is_permutation(names, looked_up),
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
