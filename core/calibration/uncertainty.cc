// A wrong error bar is a wrong result, so the estimate checks itself twice. Each of several nested
// neighbourhoods of the best fit gives its own error bars, and their doubt (error_bars.h). The
// error bars with the least doubt are given only if that doubt is small, another neighbourhood
// confirms them, and none contradicts them.
#include "core/calibration/uncertainty.h"

#include <Eigen/QR>
#include <algorithm>
#include <cmath>

#include "core/calibration/error_bars.h"
#include "core/calibration/slopes.h"

namespace natgrad {
namespace {

using Eigen::MatrixXd;

// These constants are heuristics. bench/standard_errors.py compares the results with NIST's
// certified values.
//
// Each neighbourhood has this share of the points of the next larger one.
constexpr double kNeighbourhoodRatio = 0.75;
// A neighbourhood with more doubt than this neither confirms nor contradicts another.
constexpr double kMostWitnessDoubt = 0.15;
// A neighbourhood with less doubt than this needs no confirmation, since even twenty times as much
// would be harmless.
constexpr double kNegligibleDoubt = 2e-3;
// Two standard errors agree if their log ratio is within this plus twice the sum of their doubts.
constexpr double kAgreement = 0.05;

// One row for each trial: the best first, and then the others by how much their residuals differ
// from the best's. That distance suits a narrow valley, and puts trials with wild residuals last.
struct NeighbourTable {
  MatrixXd offsets;
  MatrixXd changes;
};

NeighbourTable Tabulate(const FitSample& sample) {
  using Row = Eigen::Map<const Eigen::RowVectorXd>;
  const auto as_row = [](const std::vector<double>& numbers) {
    return Row(numbers.data(), std::ssize(numbers));
  };
  std::vector<std::pair<double, const FitSample::Neighbour*>> ordered;
  for (const FitSample::Neighbour& neighbour : sample.neighbours()) {
    ordered.emplace_back(as_row(neighbour.change).squaredNorm(), &neighbour);
  }
  std::ranges::sort(ordered);

  const Eigen::Index rows = 1 + std::ssize(ordered);
  MatrixXd offsets = MatrixXd::Zero(rows, std::ssize(sample.axes()));
  MatrixXd columns = MatrixXd::Zero(std::ssize(ordered.front().second->change), rows);
  columns(0, 0) = 1;
  for (Eigen::Index i = 1; i < rows; ++i) {
    offsets.row(i) = as_row(ordered[i - 1].second->offset);
    columns.col(i) = as_row(ordered[i - 1].second->change).transpose();
  }
  // Only inner products matter, so the changes are written in an orthonormal basis of their span.
  // The first column keeps the first axis, and the first k trials need only k numbers each.
  const Eigen::HouseholderQR<MatrixXd> qr(columns);
  MatrixXd changes =
      qr.matrixQR().topRows(std::min(rows, columns.rows())).triangularView<Eigen::Upper>();
  changes(0, 0) = 0;
  return {std::move(offsets), changes.transpose()};
}

std::vector<ErrorBars> ErrorBarsByNeighbourhood(const FitSample& sample) {
  const NeighbourTable table = Tabulate(sample);
  std::vector<ErrorBars> all;
  for (auto rows = static_cast<int>(table.offsets.rows()); rows > table.offsets.cols();
       rows = static_cast<int>(kNeighbourhoodRatio * rows)) {
    const Eigen::Index columns = std::min<Eigen::Index>(rows, table.changes.cols());
    const std::optional<Slopes> slopes =
        EstimateSlopes(table.offsets.topRows(rows), table.changes.topLeftCorner(rows, columns));
    if (!slopes) continue;
    ErrorBars bars = DeriveErrorBars(sample, *slopes);
    bars.uncertainty.results_used = rows;
    if (bars.doubt <= kMostWitnessDoubt) all.push_back(std::move(bars));
  }
  return all;
}

// Whether `other` does not contradict `surest`. Slopes that are worse than they seem give standard
// errors that are too small. So smaller errors contradict only if their doubt is nearly as low.
bool Agree(const ErrorBars& surest, const ErrorBars& other) {
  const Uncertainty& first = surest.uncertainty;
  const Uncertainty& second = other.uncertainty;
  const double allowed = std::exp(kAgreement + 2 * (surest.doubt + other.doubt));
  for (size_t i = 0; i < first.states.size(); ++i) {
    if (first.states[i] != FittedState::kEstimated || second.states[i] != first.states[i]) continue;
    const double own = first.standard_errors[i];
    const double others = second.standard_errors[i];
    if (others > allowed * own || (other.doubt <= 2 * surest.doubt && own > allowed * others))
      return false;
  }
  return true;
}

}  // namespace

Uncertainty EstimateUncertainty(const FitSample& sample) {
  Uncertainty unclear{.flaw = FitFlaw::kUnclearSlopes};
  if (sample.neighbours().empty()) return unclear;
  const std::vector<ErrorBars> all = ErrorBarsByNeighbourhood(sample);
  if (all.empty()) return unclear;
  const ErrorBars& surest = *std::ranges::min_element(all, {}, &ErrorBars::doubt);
  if (surest.uncertainty.flaw) return surest.uncertainty;
  if (surest.doubt > kMostDoubt) return unclear;

  bool confirmed = false;
  int balance_of_larger = 0;
  for (const ErrorBars& other : all) {
    if (&other == &surest) continue;
    if (!Agree(surest, other)) return unclear;
    const Uncertainty& witness = other.uncertainty;
    confirmed = confirmed || (!witness.flaw && witness.states == surest.uncertainty.states);
    if (witness.results_used > surest.uncertainty.results_used) {
      balance_of_larger += witness.flaw ? -1 : 1;
    }
  }
  // A few points can fit each other well by chance, and so miss a flaw that more points show.
  if (surest.doubt > kNegligibleDoubt && (!confirmed || balance_of_larger < 0)) return unclear;
  return surest.uncertainty;
}

}  // namespace natgrad
