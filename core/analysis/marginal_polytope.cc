#include "core/analysis/marginal_polytope.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "core/analysis/hull/convex_hull.h"
#include "core/boolean/exact/walsh.h"

namespace natgrad {
namespace {

// The largest multiple that WholeFacet tries, and how near to whole numbers it must come.
constexpr int kLargestFacetOffset = 10'000;

constexpr double kWholeTolerance = 1e-7;

std::vector<PolytopeVertex> VerticesOf(const ExponentialFamily& family) {
  std::vector<PolytopeVertex> vertices;
  for (uint32_t state = 0; state < 1U << family.spins(); ++state) {
    std::vector<int> statistics;
    for (const uint32_t mask : family.masks()) statistics.push_back(SignAt(mask, state));
    auto vertex = std::ranges::find(vertices, statistics, &PolytopeVertex::statistics);
    if (vertex == vertices.end()) vertex = vertices.insert(vertex, {std::move(statistics)});
    vertex->states.push_back(state);
  }
  return vertices;
}

// The least multiple of the inequality 1 + normal . eta >= 0 that has whole coefficients.
std::optional<Facet> WholeFacet(const std::vector<double>& normal) {
  for (int offset = 1; offset <= kLargestFacetOffset; ++offset) {
    Facet facet{.offset = offset};
    for (const double entry : normal) {
      if (std::abs(std::remainder(offset * entry, 1.0)) > kWholeTolerance) break;
      facet.coefficients.push_back(std::lround(offset * entry));
    }
    if (facet.coefficients.size() == normal.size()) return facet;
  }
  return std::nullopt;
}

}  // namespace

absl::Status CheckPolytopeLimits(const ExponentialFamily& family) {
  NATGRAD_RETURN_IF_ERROR(CheckSpinCount(family.spins(), kMaxPolytopeSpins, "facets"));
  const bool saturated = family.size() == (1 << family.spins()) - 1;
  if (saturated || family.spins() < kMaxPolytopeSpins || family.size() <= kMaxPolytopeStatistics) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat("there are ", family.size(), " statistics; with ",
                                                 kMaxPolytopeSpins, " variables the limit is ",
                                                 kMaxPolytopeStatistics));
}

absl::StatusOr<MarginalPolytope> MarginalPolytope::Create(const ExponentialFamily& family) {
  NATGRAD_RETURN_IF_ERROR(CheckPolytopeLimits(family));
  MarginalPolytope polytope;
  polytope.vertices_ = VerticesOf(family);
  std::vector<double> coordinates;
  for (const PolytopeVertex& vertex : polytope.vertices_) {
    coordinates.insert(coordinates.end(), vertex.statistics.begin(), vertex.statistics.end());
  }
  // The uniform distribution, at the origin, is inside.
  NATGRAD_ASSIGN_OR_RETURN(const auto normals, HullAroundOrigin(family.size(), coordinates));
  for (const std::vector<double>& normal : normals) {
    std::optional<Facet> facet = WholeFacet(normal);
    if (!facet) return absl::InternalError("a facet of the marginal polytope lost its precision");
    polytope.facets_.push_back(*std::move(facet));
  }
  std::ranges::sort(polytope.facets_);

  for (const Facet& facet : polytope.facets_) {
    uint64_t& incidence = polytope.incidences_.emplace_back();
    for (size_t vertex = 0; vertex < polytope.vertices_.size(); ++vertex) {
      const std::vector<int>& at = polytope.vertices_[vertex].statistics;
      if (std::inner_product(at.begin(), at.end(), facet.coefficients.begin(), facet.offset) == 0) {
        incidence |= uint64_t{1} << vertex;
      }
    }
  }
  return polytope;
}

bool MarginalPolytope::Adjacent(int first, int second) const {
  const uint64_t pair = uint64_t{1} << first | uint64_t{1} << second;
  uint64_t smallest_face = (uint64_t{1} << vertices_.size()) - 1;
  for (const uint64_t incidence : incidences_) {
    if ((incidence & pair) == pair) smallest_face &= incidence;
  }
  return smallest_face == pair;
}

}  // namespace natgrad
