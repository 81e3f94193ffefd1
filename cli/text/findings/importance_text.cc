#include "cli/text/findings/importance_text.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iostream>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/text/session_text.h"
#include "cli/text/terminal.h"

namespace natgrad::cli {
namespace {

// The width of an effect's curve is a choice of layout.
constexpr int kEffectCurveColumns = 12;
constexpr std::array kCurveLevels = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};

// The least and the greatest value of a region's curves. They share a scale, so that a small effect
// looks flat.
struct CurveScale {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
};

CurveScale ScaleOfCurves(const v1::RegionEffects& region) {
  CurveScale scale;
  for (const v1::Effect& effect : region.effects()) {
    for (const double mean : effect.means()) {
      if (std::isfinite(mean)) scale = {std::min(scale.low, mean), std::max(scale.high, mean)};
    }
  }
  return scale;
}

std::string EffectCurve(const v1::Effect& effect, const CurveScale& scale) {
  const int columns = std::min(effect.means_size(), kEffectCurveColumns);
  // Values are halved, so that no difference overflows.
  const double span = scale.high / 2 - scale.low / 2;
  std::string curve;
  for (int column = 0; column < columns; ++column) {
    const double mean = effect.means(column * (effect.means_size() - 1) / std::max(columns - 1, 1));
    const double share = span > 0 ? (mean / 2 - scale.low / 2) / span : 0;
    curve +=
        std::isfinite(mean) ? kCurveLevels[std::lround(share * (kCurveLevels.size() - 1))] : " ";
  }
  return curve;
}

// A variable that has one value in the whole region, as a choice has near a trial, has an effect of
// zero there however much it matters.
bool IsHeld(const v1::Effect& effect) { return effect.axis().values_size() == 1; }

void PrintHeldVariables(const v1::RegionEffects& region) {
  std::vector<std::string> names;
  for (const v1::Effect& effect : region.effects()) {
    if (IsHeld(effect)) names.push_back(effect.name());
  }
  if (names.empty()) return;
  if (const size_t count = names.size(); count > kShown) {
    names.resize(kShown);
    names.push_back(absl::StrCat("and ", count - kShown, " more"));
  }
  std::cout << "  held fixed here, and so not rated: " << Printable(absl::StrJoin(names, ", "))
            << '\n';
}

void PrintEffects(const std::string& metric, const std::string& where,
                  const v1::RegionEffects& region) {
  std::cout << "\nwhich parameters matter for " << Printable(metric) << ", " << where << '\n';
  if (region.refusal() != v1::IMPORTANCE_REFUSAL_UNSPECIFIED) {
    std::cout << "  not known: " << Printable(region.refusal_message()) << '\n';
    return;
  }
  const CurveScale scale = ScaleOfCurves(region);
  Rows rows = {{"PARAMETER", "TOTAL", "MAIN", "CURVE"}};
  std::vector<v1::Effect> varied(region.effects().begin(), region.effects().end());
  std::erase_if(varied, IsHeld);
  for (const v1::Effect& effect : varied) {
    if (rows.size() > kShown) {
      rows.push_back({absl::StrCat("(", varied.size() - kShown, " more)")});
      break;
    }
    rows.push_back({effect.name(),
                    absl::StrFormat("%.2f ± %.2f", effect.total(), effect.total_error()),
                    absl::StrFormat("%.2f", effect.main()), EffectCurve(effect, scale)});
  }
  PrintTable(rows, "  ");
  // The quality is rounded down, so that only a perfect model reads as 1.
  std::cout << absl::StrFormat(
      "  shares of the variance, by a model of %d results with a held-out quality of %.2f\n",
      region.results_used(), std::floor(100 * region.quality()) / 100);
  PrintHeldVariables(region);
}

std::string LeewayEndText(const v1::LeewayEnd& end) {
  const std::string value = end.label().empty() ? Rounded(end.value()) : end.label();
  switch (end.cause()) {
    case v1::LEEWAY_CAUSE_LIMIT:
      return absl::StrCat(value, " (limit on ", end.limit(), ")");
    case v1::LEEWAY_CAUSE_RULE:
      return absl::StrCat(value, " (rule ", end.limit(), ")");
    case v1::LEEWAY_CAUSE_BOUND:
      return value + " (its bound)";
    default:
      return absl::StrCat(value, " (then ", end.limit().empty() ? "a limit" : end.limit(),
                          " is uncertain)");
  }
}

}  // namespace

void PrintWholeEffects(const v1::Importance& importance) {
  PrintEffects(importance.metric(), "over the whole space", importance.whole());
}

void PrintNearEffects(const v1::Importance& importance) {
  PrintEffects(importance.metric(), absl::StrCat("near trial ", importance.trial_id()),
               importance.near());
}

void PrintLeeways(const v1::Importance& importance, const v1::Trial& trial) {
  if (importance.leeways().empty() && importance.leeway_refusal().empty()) return;
  std::cout << "\nhow far each parameter may move from trial " << trial.id()
            << " while the others stay, as predicted\n";
  if (importance.leeways().empty()) {
    std::cout << "  not known: " << Printable(importance.leeway_refusal()) << '\n';
    return;
  }
  Rows rows = {{"PARAMETER", "VALUE", "DOWN TO", "UP TO"}};
  for (const v1::Leeway& leeway : importance.leeways()) {
    // An ordinal's leeway has only the index of its option. An array's element has no entry here.
    const auto value = trial.params().find(leeway.name());
    rows.push_back(
        {leeway.name(),
         value == trial.params().end() ? Rounded(leeway.value()) : ShortText(value->second),
         LeewayEndText(leeway.lower()), LeewayEndText(leeway.upper())});
  }
  PrintTable(rows, "  ");
}

}  // namespace natgrad::cli
