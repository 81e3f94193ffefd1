#include "core/analysis/bound/lower_bound.h"

#include <algorithm>
#include <cmath>

#include "../boolean/exact/samples.h"
#include "core/analysis/bound/linear_program.h"
#include "core/analysis/marginal_polytope.h"

namespace natgrad {
namespace {

double Minimum(const Polynomial& polynomial, int spins) {
  return std::ranges::min(Unwrap(Tabulate(polynomial, spins)));
}

double BoundOf(const Polynomial& polynomial) { return Unwrap(BoundMinimum(polynomial)).value; }

// Couplings of +-1 between the neighbours of a square grid.
Polynomial GridGlass(int side, bool torus, Random& random) {
  Polynomial glass;
  const auto couple = [&](int first, int second) {
    glass.push_back({Multiply({first}, {second}), random.Below(2) == 0 ? 1.0 : -1.0});
  };
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) {
      if (torus || column + 1 < side) couple(row * side + column, row * side + (column + 1) % side);
      if (torus || row + 1 < side) couple(row * side + column, (row + 1) % side * side + column);
    }
  }
  return glass;
}

TEST(LowerBoundTest, NeverExceedsTheMinimum) {
  Random random(1);
  int tight = 0;
  for (int problem = 0; problem < 300; ++problem) {
    const int spins = 7 + random.Below(4);
    Polynomial polynomial =
        RandomPolynomial(spins, 1 + random.Below(50), problem % 3, 2 + problem % 6, random);
    // Real, whole, decimal and nearly whole coefficients, and ones of very different sizes.
    for (Term& term : polynomial) {
      const double whole = std::round(2 * term.coefficient);
      const double choices[] = {
          term.coefficient, whole, whole / 10, whole + 1e-8 * random.Normal(),
          std::ldexp(term.coefficient, static_cast<int>(random.Below(80)) - 40)};
      term.coefficient = choices[problem % 5];
    }
    // Summed with more digits than the bound has.
    long double minimum = HUGE_VALL;
    for (uint32_t state = 0; state < 1U << spins; ++state) {
      long double value = 0;
      for (const Term& term : polynomial)
        value += term.coefficient * SignAt(MaskOf(term.monomial), state);
      minimum = std::min(minimum, value);
    }
    for (const int64_t work : {int64_t{0}, int64_t{300'000}, kBoundWork}) {
      const double bound = Unwrap(BoundMinimum(polynomial, work)).value;
      ASSERT_LE(bound, minimum) << "problem " << problem << ", work " << work;
      tight += work == kBoundWork && bound > minimum - 1e-4 * std::abs(minimum);
    }
  }
  EXPECT_GT(tight, 100);
}

TEST(LowerBoundTest, IsTheMinimumOfAPlanarGlass) {
  Random random(2);
  for (int problem = 0; problem < 10; ++problem) {
    Polynomial glass = GridGlass(4, /*torus=*/false, random);
    EXPECT_EQ(BoundOf(glass), Minimum(glass, 16));
    for (Term& term : glass) term.coefficient = random.Normal();
    EXPECT_NEAR(BoundOf(glass), Minimum(glass, 16), 1e-5);
  }
}

TEST(LowerBoundTest, IsTheMinimumOfSmallToriWhereTheLocalBoundIsTrivial) {
  Random random(3);
  for (int problem = 0; problem < 10; ++problem) {
    const Polynomial glass = GridGlass(4, /*torus=*/true, random);
    EXPECT_EQ(BoundOf(glass), Minimum(glass, 16));
    EXPECT_GT(BoundOf(glass), -32);
  }
}

TEST(LowerBoundTest, IsTheMinimumOfAChainOfDenseBlocks) {
  Random random(4);
  Polynomial chain;
  for (const Monomial& block : {Monomial{0, 1, 2, 3, 4}, {3, 4, 5, 6, 7, 8, 9}, {9, 10, 11}}) {
    for (const Monomial& factor : FactorsOf(block)) chain.push_back({factor, random.Normal()});
  }
  EXPECT_NEAR(BoundOf(chain), Minimum(chain, 12), 1e-4);
}

TEST(LowerBoundTest, SeesThatATermIsTheProductOfItsSpins) {
  Polynomial polynomial = {{{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, std::sqrt(2)}};
  for (int spin = 0; spin <= 10; ++spin) polynomial.push_back({{spin}, -std::sqrt(3 + spin)});
  EXPECT_NEAR(BoundOf(polynomial), Minimum(polynomial, 11), 1e-6);
}

TEST(LowerBoundTest, SaysWhenItsWorkRanOut) {
  Random random(5);
  const Polynomial glass = GridGlass(10, /*torus=*/true, random);
  const LowerBound full = Unwrap(BoundMinimum(glass));
  const LowerBound cut_off = Unwrap(BoundMinimum(glass, 200'000));
  EXPECT_TRUE(full.converged);
  EXPECT_FALSE(cut_off.converged);
  EXPECT_LT(cut_off.value, full.value);
  EXPECT_GE(cut_off.value, -200);
}

TEST(LowerBoundTest, HandlesConstantsAndRefusesTooManyTerms) {
  EXPECT_EQ(BoundOf({}), 0);
  EXPECT_EQ(BoundOf({{{}, 2.5}}), 2.5);
  EXPECT_EQ(BoundOf({{{}, 2.5}, {{7}, -1}}), 1.5);
  EXPECT_THAT(BoundMinimum(Polynomial(kMaxBoundTerms + 1)),
              IsError(absl::StatusCode::kInvalidArgument, "is 10000"));
}

TEST(LinearRelaxationTest, OverTheMarginalPolytopeItIsTheStochasticRelaxation) {
  Random random(6);
  for (int problem = 0; problem < 10; ++problem) {
    const Polynomial polynomial = RandomPolynomial(4, 12, 1, 3, random);
    const ExponentialFamily family = FamilyOf(4, SupportOf(polynomial));
    std::vector<double> costs;
    for (const Term& term : polynomial) costs.push_back(term.coefficient);

    const FamilyMember member = family.WithNatural(NormalNumbers(family.size(), 1, random));
    EXPECT_NEAR(member.distribution().Mean(Unwrap(Tabulate(polynomial, 4))),
                Numbers(costs).dot(member.Expectation()), 1e-12);

    std::vector<Inequality> facets;
    const MarginalPolytope polytope = Unwrap(MarginalPolytope::Create(family));
    for (const Facet& facet : polytope.facets()) {
      Inequality& row = facets.emplace_back(Inequality{.least = -facet.offset});
      for (int i = 0; i < family.size(); ++i) row.entries.emplace_back(i, facet.coefficients[i]);
    }
    LinearProgram program(costs);
    program.Add(facets);
    int64_t work = kBoundWork;
    ASSERT_TRUE(program.Solve(work));
    EXPECT_NEAR(program.CertifiedBound(), Minimum(polynomial, 4), 1e-6);
  }
}

}  // namespace
}  // namespace natgrad
