// The range of a family's expectation parameters: the convex hull of T(x) over all states.
#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "core/boolean/exact/exponential_family.h"

namespace natgrad {

inline constexpr int kMaxPolytopeSpins = 5;
// The limit on statistics when there are kMaxPolytopeSpins spins. With more, Qhull spends minutes
// merging coplanar facets. The saturated family is exempt, since its polytope is a simplex.
inline constexpr int kMaxPolytopeStatistics = 10;

absl::Status CheckPolytopeLimits(const ExponentialFamily& family);

// The inequality offset + coefficients . eta >= 0, in whole numbers with no common factor.
struct Facet {
  auto operator<=>(const Facet&) const = default;

  int offset = 0;
  std::vector<int> coefficients;
};

struct PolytopeVertex {
  std::vector<int> statistics;
  std::vector<uint32_t> states;  // The states that have these statistics.
};

class MarginalPolytope {
 public:
  static absl::StatusOr<MarginalPolytope> Create(const ExponentialFamily& family);

  const std::vector<PolytopeVertex>& vertices() const { return vertices_; }
  const std::vector<Facet>& facets() const { return facets_; }

  // Whether an edge joins two different vertices.
  bool Adjacent(int first, int second) const;

 private:
  MarginalPolytope() = default;

  std::vector<PolytopeVertex> vertices_;
  std::vector<Facet> facets_;
  std::vector<uint64_t> incidences_;  // For each facet, a bit for each vertex on it.
};

}  // namespace natgrad
