#include "cli/text/findings/analysis_text.h"

#include <cmath>
#include <iostream>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/text/findings/model_text.h"
#include "cli/text/session_text.h"
#include "cli/text/terminal.h"
#include "client/cpp/text.h"

namespace natgrad::cli {
namespace {

// Ten significant digits, to tell a bound from a value just above it.
std::string Precise(double number) { return absl::StrFormat("%.10g", number); }

// Expectation parameters to four decimals. Adding 0.0 turns a negative zero into zero.
std::string ExpectationText(const google::protobuf::RepeatedField<double>& expectation) {
  const auto append = [](std::string* out, double mean) {
    *out += Rounded(std::round(1e4 * mean) / 1e4 + 0.0);
  };
  return absl::StrCat("(", absl::StrJoin(expectation, ", ", append), ")");
}

std::string OptimumText(const v1::Optimum& optimum, const v1::Polynomial& polynomial) {
  std::string text = Precise(optimum.value());
  const char* separator = " at ";
  for (const v1::BooleanVariable& variable : polynomial.variables()) {
    absl::StrAppend(&text, std::exchange(separator, ", "), variable.name(), " = ",
                    client::PlainText(optimum.point().at(variable.name())));
  }
  return text;
}

// A sentence on whether the model's optimum also bounds the real objective.
std::string RelevanceText(const v1::LearnedModel& model) {
  if (model.of_ranks()) {
    return "The model is of ranks: its numbers are not in the objective's units, and do not bound "
           "it.";
  }
  if (!model.exact()) {
    return "The model is not exact, so it does not bound the objective, which may have better "
           "points.";
  }
  return "That holds for the objective too, unless it has a term that no result has revealed.";
}

std::string GapText(const v1::LearnedModel& model, const v1::Gap& gap) {
  const std::string claim =
      gap.distance() == 0 ? "The best trial is an optimum of the model."
                          : absl::StrCat("The best trial is at most ", Precise(gap.distance()),
                                         " from the model's optimum.");
  return absl::StrCat(claim, "\n", RelevanceText(model),
                      gap.ignores_constraints()
                          ? "\nThis ignores the constraints, which the model's optimum may break."
                          : "");
}

void PrintBound(const v1::AnalyzeResponse& analysis) {
  const bool maximize = analysis.direction() == v1::DIRECTION_MAXIMIZE;
  const v1::Polynomial& polynomial =
      analysis.has_model() ? analysis.model().polynomial() : analysis.polynomial();
  Rows rows = analysis.has_model() ? ModelSummary(analysis.model())
                                   : Rows{{"polynomial", SizeText(polynomial)}};
  // Results may lie beyond the bound of a model that does not reproduce them.
  const bool of_model_alone =
      analysis.has_model() && (!analysis.model().exact() || analysis.model().of_ranks());
  const std::string whose = of_model_alone ? "model's " : "";
  rows.push_back(
      {whose + (maximize ? "upper bound" : "lower bound"),
       Precise(analysis.bound().value()) +
           (analysis.bound().converged() ? "" : " (cut off at the work limit; it may be loose)")});
  if (analysis.has_optimum()) {
    rows.push_back(
        {whose + (maximize ? "maximum" : "minimum"), OptimumText(analysis.optimum(), polynomial)});
  }
  const v1::Gap& gap = analysis.gap();
  if (analysis.has_gap()) {
    rows.push_back(
        {"best value", absl::StrCat(Precise(gap.best_value()), " (trial ", gap.best_trial_id(),
                                    "), where the model gives ", Precise(gap.predicted()))});
  }
  PrintTable(rows);
  if (!analysis.has_model()) return;
  std::cout << '\n'
            << (analysis.has_gap() ? GapText(analysis.model(), gap) : "No trial is feasible.")
            << '\n';
}

void PrintSection(const std::string& title, const Rows& rows) {
  std::cout << '\n' << title << '\n';
  PrintTable(rows, "  ");
}

void PrintGeometry(const v1::Geometry& geometry, const std::vector<std::string>& statistics) {
  PrintSection("geometry at the start", {{"expected value", Rounded(geometry.value())},
                                         {"log partition", Rounded(geometry.log_partition())},
                                         {"entropy", Rounded(geometry.entropy())}});
  Rows rows = {{"STATISTIC", "THETA", "ETA", "GRADIENT", "NATURAL GRADIENT"}};
  for (size_t i = 0; i < statistics.size(); ++i) {
    rows.push_back({statistics[i], Rounded(geometry.natural(i)), Rounded(geometry.expectation(i)),
                    Rounded(geometry.gradient(i)), Rounded(geometry.natural_gradient(i))});
  }
  std::cout << '\n';
  PrintTable(rows, "  ");
}

void PrintFlows(const google::protobuf::RepeatedPtrField<v1::Flow>& flows) {
  Rows rows = {{"GRADIENT", "PARAMETERS", "END", "TIME", "VALUE", "ETA"}};
  for (const v1::Flow& flow : flows) {
    const v1::FlowPoint& last = *flow.points().rbegin();
    rows.push_back({LastWord(v1::Gradient_Name(flow.gradient())),
                    LastWord(v1::Parameterization_Name(flow.parameterization())),
                    LastWord(v1::FlowEnd_Name(flow.end())), absl::StrFormat("%.3g", last.time()),
                    Rounded(last.value()), ExpectationText(last.expectation())});
  }
  PrintSection("flows from eta = " + ExpectationText(flows[0].points(0).expectation()), rows);
}

void PrintCriticalPoints(const v1::CriticalPoints& found) {
  Rows rows = {{"PLACE", "TYPE", "VALUE", "ETA"}};
  for (const v1::CriticalPoint& point : found.points()) {
    rows.push_back({LastWord(v1::Place_Name(point.place())),
                    LastWord(v1::CriticalType_Name(point.type())), Rounded(point.value()),
                    ExpectationText(point.expectation())});
  }
  PrintSection(absl::StrCat("critical points of the natural flow",
                            found.complete() ? "" : " (there may be more)"),
               rows);
}

std::string FacetText(const v1::Facet& facet, const std::vector<std::string>& statistics) {
  std::string text = absl::StrCat(facet.offset());
  for (size_t i = 0; i < statistics.size(); ++i) {
    const int coefficient = facet.coefficients(i);
    if (coefficient == 0) continue;
    absl::StrAppend(&text, coefficient > 0 ? " + " : " - ",
                    std::abs(coefficient) == 1 ? "" : absl::StrCat(std::abs(coefficient), " "),
                    "E[", statistics[i], "]");
  }
  return text + " >= 0";
}

}  // namespace

void PrintAnalysis(const v1::AnalyzeResponse& analysis) {
  PrintBound(analysis);
  if (analysis.statistics().empty()) return;
  std::vector<std::string> statistics;
  for (const v1::Statistic& statistic : analysis.statistics()) {
    statistics.push_back(ProductText(statistic.variables()));
  }
  std::cout << "\nfamily (" << Printable(absl::StrJoin(statistics, ", ")) << ")\n";
  if (analysis.has_geometry()) PrintGeometry(analysis.geometry(), statistics);
  if (!analysis.flows().empty()) PrintFlows(analysis.flows());
  if (analysis.has_critical_points()) PrintCriticalPoints(analysis.critical_points());
  if (analysis.facets().empty()) return;
  Rows facets;
  for (const v1::Facet& facet : analysis.facets()) facets.push_back({FacetText(facet, statistics)});
  PrintSection(absl::StrCat(facets.size(), " facets of the marginal polytope"), facets);
}

}  // namespace natgrad::cli
