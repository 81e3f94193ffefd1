#include "server/importance/importance_view.h"

#include <string>
#include <variant>
#include <vector>

#include "base/field_error.h"

namespace natgrad::server {
namespace {

// Null unless the variable is a choice or an ordinal.
const std::vector<OptionLabel>* LabelsOf(const Space& space, int position) {
  const ParameterKind& kind = space.parameters()[space.ParameterOf(position)].kind;
  if (const auto* choice = std::get_if<Choice>(&kind)) return &choice->labels;
  if (const auto* ordinal = std::get_if<Ordinal>(&kind)) return &ordinal->labels;
  return nullptr;
}

std::string LabelText(const OptionLabel& label) {
  if (const auto* text = std::get_if<std::string>(&label)) return *text;
  if (const auto* number = std::get_if<double>(&label)) return NumberText(*number);
  if (const auto* flag = std::get_if<bool>(&label)) return *flag ? "true" : "false";
  return "null";
}

v1::Axis ViewAxis(const Space& space, const importance::Axis& axis) {
  v1::Axis view;
  view.set_name(space.VariableName(axis.position));
  view.set_log(space.variable(axis.position).log());
  const std::vector<OptionLabel>* labels = LabelsOf(space, axis.position);
  for (const double value : axis.values) {
    view.add_values(value);
    if (labels != nullptr) view.add_labels(LabelText(labels->at(value)));
  }
  return view;
}

v1::ImportanceRefusal ViewRefusal(importance::Refusal::Kind kind) {
  using enum importance::Refusal::Kind;
  switch (kind) {
    case kTooFewResults:
      return v1::IMPORTANCE_REFUSAL_TOO_FEW_RESULTS;
    case kPoorModel:
      return v1::IMPORTANCE_REFUSAL_POOR_MODEL;
    case kConstant:
      return v1::IMPORTANCE_REFUSAL_CONSTANT;
    case kUnsuitedSpace:
      break;
  }
  return v1::IMPORTANCE_REFUSAL_UNSUITED_SPACE;
}

v1::RegionEffects ViewRegion(const Space& space, const importance::RegionEffects& region) {
  v1::RegionEffects view;
  if (region.refusal) {
    view.set_refusal(ViewRefusal(region.refusal->kind));
    view.set_refusal_message(region.refusal->message);
  }
  if (region.quality) view.set_quality(*region.quality);
  view.set_results_used(region.results_used);
  view.set_deviation(region.deviation);
  for (const importance::Effect& effect : region.effects) {
    v1::Effect& shown = *view.add_effects();
    shown.set_name(effect.name);
    shown.set_main(effect.main);
    shown.set_total(effect.total);
    shown.set_total_error(effect.total_error);
    if (effect.axis) *shown.mutable_axis() = ViewAxis(space, *effect.axis);
    shown.mutable_means()->Add(effect.means.begin(), effect.means.end());
  }
  return view;
}

v1::LeewayCause ViewCause(importance::LeewayEnd::Cause cause) {
  using enum importance::LeewayEnd::Cause;
  switch (cause) {
    case kLimit:
      return v1::LEEWAY_CAUSE_LIMIT;
    case kRule:
      return v1::LEEWAY_CAUSE_RULE;
    case kBound:
      return v1::LEEWAY_CAUSE_BOUND;
    case kUnknown:
      break;
  }
  return v1::LEEWAY_CAUSE_UNKNOWN;
}

v1::LeewayEnd ViewEnd(const Space& space, int position, const importance::LeewayEnd& end) {
  v1::LeewayEnd view;
  view.set_value(end.value);
  view.set_cause(ViewCause(end.cause));
  view.set_limit(end.limit);
  if (const auto* labels = LabelsOf(space, position)) {
    view.set_label(LabelText(labels->at(end.value)));
  }
  return view;
}

}  // namespace

void ViewFindings(const Space& space, const importance::Findings& findings, v1::Importance& view) {
  *view.mutable_whole() = ViewRegion(space, findings.whole);
  *view.mutable_near() = ViewRegion(space, findings.near);
  view.set_leeway_refusal(findings.leeway_refusal);
  for (const importance::Leeway& leeway : findings.leeways) {
    v1::Leeway& shown = *view.add_leeways();
    shown.set_name(space.VariableName(leeway.position));
    shown.set_value(leeway.value);
    *shown.mutable_lower() = ViewEnd(space, leeway.position, leeway.lower);
    *shown.mutable_upper() = ViewEnd(space, leeway.position, leeway.upper);
  }
}

v1::Contour ViewContour(const Space& space, const importance::Contour& contour) {
  v1::Contour view;
  *view.mutable_x() = ViewAxis(space, contour.x);
  *view.mutable_y() = ViewAxis(space, contour.y);
  view.mutable_values()->Add(contour.values.begin(), contour.values.end());
  view.mutable_deviations()->Add(contour.deviations.begin(), contour.deviations.end());
  for (const bool feasible : contour.feasible) view.add_feasible(feasible);
  return view;
}

}  // namespace natgrad::server
