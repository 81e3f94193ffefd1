#include "core/analysis/flow.h"

#include <algorithm>
#include <cmath>

#include "../boolean/exact/samples.h"

namespace natgrad {
namespace {

constexpr Parameterization kTheta = Parameterization::kNatural;
constexpr Parameterization kEta = Parameterization::kExpectation;

Flow FlowFrom(const std::vector<double>& expectation, const FlowOptions& options,
              const ExponentialFamily& family = FamilyUpTo(2, 1),
              const std::vector<double>& values = ToyValues()) {
  return Unwrap(FollowFlow(family, values,
                           Unwrap(MemberWithExpectation(family, Numbers(expectation))), options));
}

// From a point to the polygon through a flow's points.
double DistanceToCurve(const Eigen::VectorXd& point, const Flow& flow) {
  double least = HUGE_VAL;
  for (size_t i = 1; i < flow.points.size(); ++i) {
    const Eigen::VectorXd offset = point - flow.points[i - 1].expectation;
    const Eigen::VectorXd side = flow.points[i].expectation - flow.points[i - 1].expectation;
    const double share = std::clamp(offset.dot(side) / side.dot(side), 0.0, 1.0);
    least = std::min(least, (offset - share * side).norm());
  }
  return least;
}

double WidestSeparation(FlowGradient gradient) {
  const Flow in_theta = FlowFrom({0.6, 0.3}, {gradient, kTheta});
  double widest = 0;
  for (const FlowPoint& point : FlowFrom({0.6, 0.3}, {gradient, kEta}).points) {
    widest = std::max(widest, DistanceToCurve(point.expectation, in_theta));
  }
  return widest;
}

TEST(FlowTest, NaturalDescentOfTheToyProblemHasTwoEnds) {
  for (const Parameterization chart : {kTheta, kEta}) {
    const Flow global = FlowFrom({0, 0}, {.parameterization = chart});
    EXPECT_EQ(global.end, FlowEnd::kConverged);
    EXPECT_THAT(global.points.back().expectation, IsWithin(1e-5, Numbers({1, -1})));
    const Flow local = FlowFrom({-0.8, 0.5}, {.parameterization = chart});
    EXPECT_EQ(local.end, FlowEnd::kConverged);
    EXPECT_THAT(local.points.back().expectation, IsWithin(1e-5, Numbers({-1, 1})));
    EXPECT_NEAR(local.points.back().value, -2, 1e-5);
  }
}

TEST(FlowTest, OnlyTheNaturalFlowIsOneCurveInBothParameterizations) {
  EXPECT_LT(WidestSeparation(FlowGradient::kNatural), 2e-3);
  EXPECT_GT(WidestSeparation(FlowGradient::kVanilla), 0.05);
}

TEST(FlowTest, TheNaturalFlowAlsoKeepsOneTimeOnAFamilyWithInteractions) {
  Random random(1);
  const ExponentialFamily family = FamilyUpTo(4, 2);
  const std::vector<double> values = Unwrap(Tabulate(RandomPolynomial(4, 14, 1, 4, random), 4));
  const std::vector<double> uniform(10);
  const Flow in_theta = FlowFrom(uniform, {FlowGradient::kNatural, kTheta, 0.3}, family, values);
  const Flow in_eta = FlowFrom(uniform, {FlowGradient::kNatural, kEta, 0.3}, family, values);
  EXPECT_EQ(in_eta.end, FlowEnd::kDuration);
  EXPECT_DOUBLE_EQ(in_eta.points.back().time, 0.3);
  EXPECT_GT(in_eta.points.back().expectation.norm(), 0.3);
  EXPECT_THAT(in_eta.points.back().expectation, IsWithin(1e-6, in_theta.points.back().expectation));
}

TEST(FlowTest, TheVanillaFlowInEtaSolvesItsLinearEquationAndHitsTheBoundary) {
  const Flow flow = FlowFrom({0, 0}, {FlowGradient::kVanilla, kEta});
  for (const FlowPoint& point : flow.points) {
    const double cosh = std::cosh(3 * point.time);
    const double sinh = std::sinh(3 * point.time);
    EXPECT_THAT(point.expectation,
                IsWithin(1e-6, Numbers({(2 * cosh - sinh - 2) / 3, (cosh - 2 * sinh - 1) / 3})));
  }
  EXPECT_EQ(flow.end, FlowEnd::kBoundary);
  EXPECT_NEAR(flow.points.back().expectation[1], -1, 1e-4);
  EXPECT_LT(flow.points.back().expectation[0], 0.5);
}

TEST(FlowTest, TheVanillaFlowInThetaCrawlsOnThePlateau) {
  const Flow vanilla = FlowFrom({0, 0}, {FlowGradient::kVanilla, kTheta});
  EXPECT_THAT(vanilla.points.back().expectation, IsWithin(1e-5, Numbers({1, -1})));
  EXPECT_GT(vanilla.points.back().time, 1000 * FlowFrom({0, 0}, {}).points.back().time);
}

TEST(FlowTest, EveryNaturalFlowFindsTheMinimumIfTheFamilySpansTheFunction) {
  Random random(2);
  for (int problem = 0; problem < 12; ++problem) {
    const Polynomial polynomial = RandomPolynomial(5, 12, 1, 4, random);
    const ExponentialFamily family = FamilyOf(5, SupportOf(polynomial));
    const std::vector<double> values = Unwrap(Tabulate(polynomial, 5));
    const FamilyMember start =
        family.WithNatural(NormalNumbers(family.size(), problem / 2.0, random));
    const Flow flow = Unwrap(
        FollowFlow(family, values, start, {.parameterization = problem % 2 == 0 ? kEta : kTheta}));
    EXPECT_EQ(flow.end, FlowEnd::kConverged);
    EXPECT_NEAR(flow.points.back().value, std::ranges::min(values), 1e-4);
    for (size_t i = 1; i < flow.points.size(); ++i) {
      EXPECT_LE(flow.points[i].value, flow.points[i - 1].value + 1e-9);
    }
  }
}

TEST(FlowTest, ChangingVariablesRemovesTheLocalMinimum) {
  // y1 = x1 x2 and y2 = x2.
  const ExponentialFamily transformed = FamilyOf(2, {{0, 1}, {1}});
  for (const double first : {-0.99, -0.4, 0.5, 0.99}) {
    for (const double second : {-0.99, 0.5, 0.99}) {
      const FamilyMember start =
          Unwrap(MemberWithExpectation(transformed, Numbers({first, second})));
      EXPECT_GT(start.NaturalGradient(ToyValues()).norm(), 2);
      EXPECT_NEAR(FlowFrom({first, second}, {}, transformed).points.back().value, -4, 1e-5);
    }
  }
}

TEST(FlowTest, DoesNotStopAtAVertexThatItWillLeave) {
  const ExponentialFamily family = FamilyUpTo(2, 1);
  const Flow flow =
      Unwrap(FollowFlow(family, ToyValues(), family.WithNatural(Numbers({50, 60})), {}));
  EXPECT_EQ(flow.end, FlowEnd::kConverged);
  EXPECT_LT(flow.points.back().value, -1.99);
}

TEST(FlowTest, DoesNotDependOnTheScaleOfTheFunction) {
  const Flow plain = FlowFrom({0.1, 0.2}, {});
  for (const double scale : {0x1p-300, 0x1p300}) {
    const Flow scaled =
        FlowFrom({0.1, 0.2}, {}, FamilyUpTo(2, 1), Unwrap(Tabulate(Scaled(Toy(), scale), 2)));
    EXPECT_DOUBLE_EQ(scaled.points.back().time * scale, plain.points.back().time);
  }
  EXPECT_THAT(FlowFrom({0.1, 0.2}, {}, FamilyUpTo(2, 1), {7, 7, 7, 7}).points, testing::SizeIs(1));
}

TEST(FlowTest, RefusesLargeFamilies) {
  EXPECT_THAT(CheckFlowLimits(FamilyUpTo(9, 1)),
              IsError(absl::StatusCode::kInvalidArgument, "is 8"));
  EXPECT_THAT(CheckFlowLimits(FamilyUpTo(7, 7)),
              IsError(absl::StatusCode::kInvalidArgument, "is 63"));
}

}  // namespace
}  // namespace natgrad
