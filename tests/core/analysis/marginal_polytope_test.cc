#include "core/analysis/marginal_polytope.h"

#include <numeric>

#include "../boolean/exact/samples.h"

namespace natgrad {
namespace {

std::vector<Facet> FacetsOf(const ExponentialFamily& family) {
  return Unwrap(MarginalPolytope::Create(family)).facets();
}

TEST(MarginalPolytopeTest, HasTheKnownNumbersOfFacets) {
  EXPECT_EQ(FacetsOf(FamilyUpTo(3, 2)).size(), 16);
  EXPECT_EQ(FacetsOf(FamilyUpTo(4, 2)).size(), 56);
  EXPECT_EQ(FacetsOf(FamilyUpTo(5, 1)).size(), 10);
  EXPECT_EQ(FacetsOf(FamilyUpTo(5, 5)).size(), 32);
  EXPECT_EQ(FacetsOf(FamilyUpTo(1, 1)).size(), 2);
}

TEST(MarginalPolytopeTest, ATriangleGivesItsCycleInequalities) {
  EXPECT_THAT(FacetsOf(FamilyOf(3, {{0, 1}, {1, 2}, {0, 2}})),
              testing::UnorderedElementsAre(Facet{1, {1, 1, 1}}, Facet{1, {1, -1, -1}},
                                            Facet{1, {-1, 1, -1}}, Facet{1, {-1, -1, 1}}));
}

TEST(MarginalPolytopeTest, EveryFacetHoldsAndTouchesEnoughVertices) {
  Random random(1);
  for (int problem = 0; problem < 20; ++problem) {
    const ExponentialFamily family =
        FamilyOf(4, SupportOf(RandomPolynomial(4, 2 + problem, 1, 4, random)));
    const MarginalPolytope polytope = Unwrap(MarginalPolytope::Create(family));
    EXPECT_GT(polytope.facets().size(), family.size());
    for (const Facet& facet : polytope.facets()) {
      int touched = 0;
      for (const auto& [at, states] : polytope.vertices()) {
        const int slack =
            std::inner_product(at.begin(), at.end(), facet.coefficients.begin(), facet.offset);
        EXPECT_GE(slack, 0);
        touched += slack == 0;
      }
      EXPECT_GE(touched, family.size());
    }
  }
}

TEST(MarginalPolytopeTest, ACubesEdgesAreSingleFlips) {
  const MarginalPolytope cube = Unwrap(MarginalPolytope::Create(FamilyUpTo(3, 1)));
  for (uint32_t state = 1; state < 8; ++state) {
    EXPECT_EQ(cube.Adjacent(0, state), std::has_single_bit(state));
  }
}

TEST(MarginalPolytopeTest, RefusesLargeFamilies) {
  EXPECT_THAT(MarginalPolytope::Create(FamilyUpTo(6, 2)),
              IsError(absl::StatusCode::kInvalidArgument, "is 5"));
  EXPECT_THAT(MarginalPolytope::Create(FamilyUpTo(5, 2)),
              IsError(absl::StatusCode::kInvalidArgument, "is 10"));
}

}  // namespace
}  // namespace natgrad
