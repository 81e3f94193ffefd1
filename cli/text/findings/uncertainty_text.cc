#include "cli/text/findings/uncertainty_text.h"

#include <algorithm>
#include <cmath>
#include <iostream>
#include <span>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/text/session_text.h"
#include "cli/text/terminal.h"

namespace natgrad::cli {
namespace {

// Weaker correlations are not listed. The threshold was not tuned; it keeps the list short.
constexpr double kStrongCorrelation = 0.5;
constexpr size_t kResidualPlotColumns = 72;
// The number of rows on each side of zero.
constexpr int kResidualPlotRows = 3;

std::string StandardErrorText(const v1::FittedVariable& variable) {
  if (variable.has_standard_error()) return absl::StrFormat("%.3g", variable.standard_error());
  if (variable.state() == v1::FITTED_STATE_AT_BOUND) return "none: held by its bound";
  if (variable.state() == v1::FITTED_STATE_HELD) return "none: taken as fixed";
  return "none: the data cannot identify it";
}

void PrintStrongCorrelations(const v1::Uncertainty& uncertainty) {
  std::vector<std::string> names;
  for (const v1::FittedVariable& variable : uncertainty.variables()) {
    if (variable.has_standard_error()) names.push_back(variable.name());
  }
  std::vector<std::pair<double, std::string>> pairs;
  for (size_t row = 0; row < names.size(); ++row) {
    for (size_t column = row + 1; column < names.size(); ++column) {
      const double correlation = uncertainty.correlations(row * names.size() + column);
      if (std::abs(correlation) < kStrongCorrelation) continue;
      pairs.emplace_back(correlation, absl::StrCat(names[row], ", ", names[column]));
    }
  }
  std::ranges::stable_sort(pairs, std::greater(), [](auto& pair) { return std::abs(pair.first); });
  Rows rows;
  for (const auto& [correlation, pair] : pairs) {
    rows.push_back({pair, absl::StrFormat("%+.3f", correlation)});
  }
  PrintFirstRows({"strong correlations", ""}, std::move(rows));
}

// Plots the residuals in their order. If there are more than columns, neighbours share a column.
void PlotResiduals(std::span<const double> residuals) {
  double largest = 0;
  for (const double residual : residuals) largest = std::max(largest, std::abs(residual));
  if (largest == 0) return;
  const size_t columns = std::min(residuals.size(), kResidualPlotColumns);
  std::vector lines(2 * kResidualPlotRows + 1, std::string(columns, ' '));
  lines[kResidualPlotRows].assign(columns, '-');
  for (size_t i = 0; i < residuals.size(); ++i) {
    const int64_t height = std::lround(residuals[i] / largest * kResidualPlotRows);
    lines[kResidualPlotRows - height][i * columns / residuals.size()] = '*';
  }
  Rows rows;
  for (const std::string& line : lines) rows.push_back({"", "|" + line + "|"});
  rows.front()[0] = absl::StrFormat("%+.3g", largest);
  rows[kResidualPlotRows][0] = "0";
  rows.back()[0] = absl::StrFormat("%+.3g", -largest);
  std::cout << "\nthe " << residuals.size() << " residuals of the best fit, in order\n";
  PrintTable(rows);
}

}  // namespace

std::optional<v1::Uncertainty> FetchUncertainty(const client::Session& session,
                                                const v1::Session& state) {
  if (state.best_trial().residual_count() == 0) return std::nullopt;
  absl::StatusOr<v1::Uncertainty> uncertainty = session.GetUncertainty();
  if (uncertainty.ok()) return *std::move(uncertainty);
  Note(absl::StrCat("no standard errors: ", uncertainty.status().message()));
  return std::nullopt;
}

void PrintUncertainty(const v1::Uncertainty& uncertainty) {
  PlotResiduals(
      {uncertainty.residuals().data(), static_cast<size_t>(uncertainty.residuals_size())});
  std::cout << '\n';
  if (uncertainty.refusal() != v1::UNCERTAINTY_REFUSAL_UNSPECIFIED) {
    std::cout << "no standard errors: " << Printable(uncertainty.refusal_message()) << '\n';
    return;
  }
  std::cout << absl::StrFormat("residual deviation %.4g, with %d degrees of freedom\n\n",
                               uncertainty.residual_deviation(), uncertainty.degrees_of_freedom());
  Rows rows = {{"parameter", "fitted", "standard error"}};
  for (const v1::FittedVariable& variable : uncertainty.variables()) {
    // A space may have thousands of discrete variables.
    if (variable.state() == v1::FITTED_STATE_HELD && rows.size() > kShown) continue;
    rows.push_back({variable.name(), Rounded(variable.value()), StandardErrorText(variable)});
  }
  PrintTable(rows);
  PrintStrongCorrelations(uncertainty);
}

}  // namespace natgrad::cli
