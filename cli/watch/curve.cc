#include "cli/watch/curve.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "cli/text/session_text.h"
#include "cli/text/terminal.h"

namespace natgrad::cli {
namespace {

// The chart's size is a choice of layout: it leaves room for the other sections in 80 x 24.
constexpr int kCurveRows = 4;
constexpr size_t kMaxCurveColumns = 60;
// The width of the longest rounded number, with the spaces around it.
constexpr size_t kLabelColumns = 17;
// Positive values that span more than this factor are drawn on a log scale. The factor was not
// tuned.
constexpr double kRatioForLogScale = 100;
constexpr std::array kEighths = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};

// A number that changes in steps as results come.
struct StepCurve {
  std::string name;
  // The number of results at each step, and the value from then on.
  std::vector<std::pair<int64_t, double>> steps;
  int64_t results = 0;
  double last_value = 0;
};

// The value at the end of each column, for the columns from the first step on.
std::vector<double> ValueByColumn(const StepCurve& curve, int64_t columns) {
  std::vector<double> values;
  for (int64_t column = 1; column < columns; ++column) {
    const int64_t seen = (column * curve.results + columns - 1) / columns;
    const auto after =
        std::ranges::upper_bound(curve.steps, seen, {}, &std::pair<int64_t, double>::first);
    if (after != curve.steps.begin()) values.push_back(std::prev(after)->second);
  }
  values.push_back(curve.last_value);
  return values;
}

std::vector<std::string> DrawCurve(const StepCurve& curve, size_t columns) {
  const size_t width =
      std::min(std::max(columns, kLabelColumns + 1) - kLabelColumns, kMaxCurveColumns);
  const std::vector<double> values = ValueByColumn(curve, width);
  const auto [low, high] = std::ranges::minmax(values);
  const bool logarithmic = low > 0 && high > kRatioForLogScale * low;
  // Values are halved, so that no difference overflows.
  const auto scaled = [logarithmic](double y) { return logarithmic ? std::log(y) : y / 2; };
  const double span = scaled(high) - scaled(low);

  Rows rows(kCurveRows, {"", std::string(width - values.size(), ' ')});
  rows.front()[0] = span > 0 ? Rounded(high) : "";
  rows.back()[0] = Rounded(low);
  for (const double value : values) {
    const double share = span > 0 ? (scaled(value) - scaled(low)) / span : 0;
    const int height = 1 + static_cast<int>(std::lround(share * (8 * kCurveRows - 1)));
    for (int row = 0; row < kCurveRows; ++row) {
      rows[row][1] += kEighths[std::clamp(height - 8 * (kCurveRows - 1 - row), 0, 8)];
    }
  }
  rows.push_back({"", absl::StrCat(curve.name, " over ", curve.results,
                                   curve.results == 1 ? " result" : " results",
                                   logarithmic ? ", log scale" : "")});
  return TableLines(rows, "  ");
}

}  // namespace

std::vector<std::string> CurveLines(const v1::Overview& overview, size_t columns) {
  const v1::Progress& progress = overview.session().progress();
  if (!progress.has_best_value()) return {};
  StepCurve curve{.name = "the best value",
                  .results = progress.completed() + progress.failed(),
                  .last_value = progress.best_value()};
  for (const v1::Improvement& step : overview.improvements()) {
    curve.steps.emplace_back(step.results(), step.value());
  }
  return DrawCurve(curve, columns);
}

std::vector<std::string> CurveLines(const v1::Front& front, int64_t results, size_t columns) {
  if (!front.has_hypervolume() || !std::isfinite(front.hypervolume())) return {};
  StepCurve curve{.name = "the hypervolume", .results = results, .last_value = front.hypervolume()};
  for (const v1::FrontGrowth& step : front.growth()) {
    curve.steps.emplace_back(step.results(), step.hypervolume());
  }
  return DrawCurve(curve, columns);
}

}  // namespace natgrad::cli
