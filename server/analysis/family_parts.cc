#include "server/analysis/family_parts.h"

#include <algorithm>

#include "base/status_macros.h"
#include "core/analysis/critical_points.h"
#include "core/analysis/flow.h"
#include "core/analysis/marginal_polytope.h"

namespace natgrad::server {
namespace {

// A flow is thinned to this many points. The number was not tuned: it trades a smooth plot against
// the size of the answer.
constexpr size_t kMaxFlowPoints = 200;

// The API's values for core's enumerations, indexed by the enumerator.
constexpr v1::FlowEnd kFlowEnds[] = {v1::FLOW_END_CONVERGED, v1::FLOW_END_BOUNDARY,
                                     v1::FLOW_END_DURATION, v1::FLOW_END_UNFINISHED};
constexpr v1::CriticalType kCriticalTypes[] = {v1::CRITICAL_TYPE_STABLE, v1::CRITICAL_TYPE_UNSTABLE,
                                               v1::CRITICAL_TYPE_SADDLE, v1::CRITICAL_TYPE_CENTER,
                                               v1::CRITICAL_TYPE_DEGENERATE};
constexpr v1::Place kPlaces[] = {v1::PLACE_VERTEX, v1::PLACE_FACE, v1::PLACE_INTERIOR,
                                 v1::PLACE_OUTSIDE};

template <typename Matrix>
void Put(const Matrix& numbers, google::protobuf::RepeatedField<double>* field, double sign = 1) {
  for (int i = 0; i < numbers.size(); ++i) field->Add(Signed(sign, numbers.data()[i]));
}

void ViewGeometry(const FamilyMember& member, std::span<const double> minimized, double sign,
                  v1::Geometry& view) {
  Put(member.natural(), view.mutable_natural());
  Put(member.Expectation(), view.mutable_expectation());
  view.set_log_partition(member.distribution().log_partition());
  view.set_entropy(member.distribution().Entropy());
  view.set_value(Signed(sign, member.distribution().Mean(minimized)));
  Put(member.Gradient(minimized), view.mutable_gradient(), sign);
  Put(member.NaturalGradient(minimized), view.mutable_natural_gradient(), sign);
  Put(member.Fisher(), view.mutable_fisher());
}

void ViewFlow(const Flow& flow, double sign, v1::Flow& view) {
  const size_t count = std::min(flow.points.size(), kMaxFlowPoints);
  for (size_t i = 0; i < count; ++i) {
    const FlowPoint& point = flow.points[i == 0 ? 0 : i * (flow.points.size() - 1) / (count - 1)];
    v1::FlowPoint& added = *view.add_points();
    added.set_time(point.time);
    Put(point.natural, added.mutable_natural());
    Put(point.expectation, added.mutable_expectation());
    added.set_value(Signed(sign, point.value));
  }
  view.set_end(kFlowEnds[static_cast<int>(flow.end)]);
}

absl::Status AddFlows(const v1::AnalyzeRequest& request, const FamilyRequest& asked,
                      std::span<const double> minimized, double sign,
                      v1::AnalyzeResponse& response) {
  for (const auto chart : {v1::PARAMETERIZATION_NATURAL, v1::PARAMETERIZATION_EXPECTATION}) {
    if (request.parameterization() != v1::PARAMETERIZATION_UNSPECIFIED &&
        request.parameterization() != chart) {
      continue;
    }
    for (const v1::Gradient gradient : {v1::GRADIENT_VANILLA, v1::GRADIENT_NATURAL}) {
      FlowOptions options;
      if (gradient == v1::GRADIENT_VANILLA) options.gradient = FlowGradient::kVanilla;
      if (chart == v1::PARAMETERIZATION_EXPECTATION) {
        options.parameterization = Parameterization::kExpectation;
      }
      if (request.has_duration()) options.duration = request.duration();
      NATGRAD_ASSIGN_OR_RETURN(const Flow flow,
                               FollowFlow(asked.family, minimized, asked.start, options));
      v1::Flow& view = *response.add_flows();
      view.set_gradient(gradient);
      view.set_parameterization(chart);
      ViewFlow(flow, sign, view);
    }
  }
  return absl::OkStatus();
}

void ViewCriticalPoints(const CriticalPoints& found, double sign, v1::CriticalPoints& view) {
  view.set_complete(found.complete);
  for (const CriticalPoint& point : found.points) {
    v1::CriticalPoint& added = *view.add_points();
    Put(point.expectation, added.mutable_expectation());
    added.set_value(Signed(sign, point.value));
    added.set_type(kCriticalTypes[static_cast<int>(point.type)]);
    added.set_place(kPlaces[static_cast<int>(point.place)]);
    for (const std::complex<double> eigenvalue : point.eigenvalues) {
      v1::Eigenvalue& parts = *added.add_eigenvalues();
      parts.set_real(eigenvalue.real());
      parts.set_imaginary(eigenvalue.imag());
    }
  }
}

}  // namespace

absl::Status AddFamilyParts(const v1::AnalyzeRequest& request, const FamilyRequest& asked,
                            std::span<const double> minimized, double sign,
                            v1::AnalyzeResponse& response) {
  if (request.geometry()) ViewGeometry(asked.start, minimized, sign, *response.mutable_geometry());
  if (request.flows()) NATGRAD_RETURN_IF_ERROR(AddFlows(request, asked, minimized, sign, response));
  if (request.critical_points()) {
    NATGRAD_ASSIGN_OR_RETURN(const auto found, FindCriticalPoints(asked.family, minimized));
    ViewCriticalPoints(found, sign, *response.mutable_critical_points());
  }
  if (request.facets()) {
    NATGRAD_ASSIGN_OR_RETURN(const auto polytope, MarginalPolytope::Create(asked.family));
    for (const Facet& facet : polytope.facets()) {
      v1::Facet& added = *response.add_facets();
      added.set_offset(facet.offset);
      added.mutable_coefficients()->Add(facet.coefficients.begin(), facet.coefficients.end());
    }
  }
  return absl::OkStatus();
}

}  // namespace natgrad::server
