#include "core/boolean/exact/exponential_family.h"

#include <cmath>

#include "core/linear/kernels.h"
#include "samples.h"

namespace natgrad {
namespace {

constexpr auto kInvalid = absl::StatusCode::kInvalidArgument;

TEST(ExponentialFamilyTest, HasTheExactValuesOfTheIndependenceModel) {
  const FamilyMember member = FamilyUpTo(2, 1).WithNatural(Numbers({0.3, -0.2}));
  EXPECT_NEAR(member.distribution().log_partition(), 1.4505032029, 1e-10);
  EXPECT_THAT(member.Expectation(), IsWithin(1e-10, Numbers({0.2913126125, -0.1973753202})));
  EXPECT_NEAR(member.distribution().Mean(ToyValues()), -0.2759317885, 1e-10);
  EXPECT_THAT(member.Gradient(ToyValues()), IsWithin(1e-10, Numbers({0.3732606092, 2.7619777921})));
  EXPECT_THAT(member.NaturalGradient(ToyValues()),
              IsWithin(1e-10, Numbers({0.4078740393, 2.8739378374})));
}

TEST(ExponentialFamilyTest, HasTheExactValuesOfTheSaturatedModel) {
  const FamilyMember member = FamilyUpTo(2, 2).WithNatural(Numbers({0.3, -0.2, 0.5}));
  EXPECT_NEAR(member.distribution().log_partition(), 1.5436875510, 1e-10);
  EXPECT_THAT(member.Expectation(),
              IsWithin(1e-10, Numbers({0.2055640878, -0.0644677212, 0.4156637451})));
  EXPECT_NEAR(member.distribution().Mean(ToyValues()), 1.3236198806, 1e-10);
  EXPECT_THAT(member.Gradient(ToyValues()),
              IsWithin(1e-10, Numbers({1.3658356132, 3.1176867659, 2.7964796576})));
  EXPECT_THAT(member.NaturalGradient(ToyValues()), IsWithin(1e-13, Numbers({1, 2, 3})));

  // The coefficients of log p are theta, and -psi is its constant.
  EXPECT_THAT(Numbers(WalshCoefficients(member.distribution().log_probabilities())),
              IsWithin(1e-10, Numbers({-1.5436875510, 0.3, -0.2, 0.5})));
}

TEST(ExponentialFamilyTest, GivesASpinInAFieldItsLogisticProbability) {
  const FamilyMember member = FamilyUpTo(1, 1).WithNatural(Numbers({0.7}));
  EXPECT_NEAR(member.distribution().probabilities()[0], 0.8021838886, 1e-10);
}

TEST(ExponentialFamilyTest, DerivativesMatchDifferences) {
  Random random(2);
  const ExponentialFamily family = FamilyOf(5, {{0}, {3}, {0, 1}, {1, 2, 4}, {2, 3}, {0, 1, 3}});
  const std::vector<double> values = Unwrap(Tabulate(RandomPolynomial(5, 20, 0, 5, random), 5));
  const FamilyMember member = family.WithNatural(NormalNumbers(6, 0.6, random));
  for (int i = 0; i < family.size(); ++i) {
    const Eigen::VectorXd shift = 1e-5 * Eigen::VectorXd::Unit(6, i);
    const FamilyMember up = family.WithNatural(member.natural() + shift);
    const FamilyMember down = family.WithNatural(member.natural() - shift);
    EXPECT_NEAR((up.distribution().log_partition() - down.distribution().log_partition()) / 2e-5,
                member.Expectation()[i], 1e-8);
    EXPECT_THAT(Eigen::VectorXd((up.Expectation() - down.Expectation()) / 2e-5),
                IsWithin(1e-8, Eigen::VectorXd(member.Fisher().col(i))));
    EXPECT_NEAR((up.distribution().Mean(values) - down.distribution().Mean(values)) / 2e-5,
                member.Gradient(values)[i], 1e-8);

    // The vanilla gradient in eta is the natural gradient in theta.
    const auto value_at = [&](const Eigen::VectorXd& expectation) {
      return Unwrap(MemberWithExpectation(family, expectation)).distribution().Mean(values);
    };
    EXPECT_NEAR(
        (value_at(member.Expectation() + shift) - value_at(member.Expectation() - shift)) / 2e-5,
        member.NaturalGradient(values)[i], 1e-5);
  }
  EXPECT_THAT(Eigen::VectorXd(Product(member.Fisher(), member.NaturalGradient(values))),
              IsWithin(1e-12, member.Gradient(values)));
}

TEST(ExponentialFamilyTest, NaturalGradientOutlastsTheFisherMatrix) {
  // On the independence model it is dF / d eta, even where probabilities underflow.
  const FamilyMember member = FamilyUpTo(2, 1).WithNatural(Numbers({-900, 0.4}));
  EXPECT_THAT(member.NaturalGradient(ToyValues()),
              IsWithin(1e-12, Numbers({1 + 3 * std::tanh(0.4), 2 - 3})));

  Random random(3);
  const ExponentialFamily family = FamilyUpTo(6, 2);
  const Eigen::VectorXd coefficients = NormalNumbers(family.size(), 1, random);
  const FamilyMember frozen = family.WithNatural(NormalNumbers(family.size(), 40, random));
  EXPECT_THAT(frozen.NaturalGradient(family.Combine(coefficients)), IsWithin(1e-10, coefficients));
}

TEST(ExponentialFamilyTest, RegressionOnCenteredStatisticsTendsToTheNaturalGradient) {
  Random random(4);
  const ExponentialFamily family = FamilyOf(4, {{0}, {1}, {2}, {0, 1}, {2, 3}});
  const std::vector<double> values = Unwrap(Tabulate(RandomPolynomial(4, 12, 0, 4, random), 4));
  const FamilyMember member = family.WithNatural(NormalNumbers(5, 0.5, random));
  const Eigen::VectorXd means = member.Expectation();
  const std::vector<double>& probabilities = member.distribution().probabilities();
  const auto error_after = [&](int samples) {
    std::vector<int> counts(16);
    for (int sample = 0; sample < samples; ++sample) {
      int state = 0;
      for (double left = random.Uniform(); state < 15 && (left -= probabilities[state]) > 0;)
        ++state;
      ++counts[state];
    }
    Eigen::MatrixXd design(16, 5);
    Eigen::VectorXd results(16);
    for (int state = 0; state < 16; ++state) {
      const double weight = std::sqrt(counts[state]);
      results[state] = weight * values[state];
      for (int i = 0; i < 5; ++i)
        design(state, i) = weight * (SignAt(family.masks()[i], state) - means[i]);
    }
    Eigen::VectorXd fit = TransposedProduct(design, results);
    EXPECT_TRUE(SolveSquare(TransposedProduct(design, design), fit));
    return (fit - member.NaturalGradient(values)).norm();
  };
  const double error = error_after(400'000);
  EXPECT_LT(error, 0.03);
  EXPECT_LT(error, error_after(400) / 8);
}

TEST(ExponentialFamilyTest, ConvertsAmongNaturalExpectationAndMixedParameters) {
  Random random(5);
  const ExponentialFamily family = FamilyUpTo(6, 2);
  const FamilyMember member = family.WithNatural(NormalNumbers(family.size(), 0.7, random));
  EXPECT_THAT(Unwrap(MemberWithExpectation(family, member.Expectation())).natural(),
              IsWithin(1e-8, member.natural()));

  Eigen::VectorXd pairs_only = member.natural();
  pairs_only.head(6).setZero();
  EXPECT_THAT(Unwrap(family.WithMixed(member.Expectation().head(6), pairs_only)).natural(),
              IsWithin(1e-8, member.natural()));

  // theta_12 = 0 is independence, whatever the marginals.
  const auto independent = FamilyUpTo(2, 2).WithMixed(Numbers({0.5, -0.9}), Numbers({0, 0, 0}));
  EXPECT_THAT(Unwrap(independent).Expectation(), IsWithin(1e-10, Numbers({0.5, -0.9, -0.45})));
}

TEST(ExponentialFamilyTest, RefusesExpectationsOutsideThePolytopeOrOnItsBoundary) {
  const ExponentialFamily family = FamilyUpTo(2, 2);
  EXPECT_THAT(MemberWithExpectation(family, Numbers({0.9, 0.9, -0.9})),
              IsError(kInvalid, "inside"));
  EXPECT_THAT(MemberWithExpectation(family, Numbers({0.5, 0.5, 0})), IsError(kInvalid, "inside"));
  EXPECT_THAT(MemberWithExpectation(family, Numbers({1, 0, 0})), IsError(kInvalid, "inside"));
  EXPECT_THAT(MemberWithExpectation(family, Numbers({0.5, 0.5, 1e-7})), IsOk());
}

TEST(ExponentialFamilyTest, EntropyAndDivergenceFollowFromTheLegendreTransform) {
  Random random(6);
  const ExponentialFamily family = FamilyUpTo(4, 2);
  const FamilyMember p = family.WithNatural(NormalNumbers(10, 0.8, random));
  const FamilyMember q = family.WithNatural(NormalNumbers(10, 0.8, random));
  const double entropy = p.distribution().Entropy();
  EXPECT_NEAR(entropy, p.distribution().log_partition() - p.natural().dot(p.Expectation()), 1e-12);
  const auto divergence_from = [&](const FamilyMember& other) {
    return -entropy - p.distribution().Mean(other.distribution().log_probabilities());
  };
  EXPECT_NEAR(divergence_from(q),
              q.distribution().log_partition() - entropy - q.natural().dot(p.Expectation()), 1e-12);

  const Eigen::VectorXd step = NormalNumbers(10, 1e-4, random);
  const double divergence = divergence_from(family.WithNatural(p.natural() + step));
  EXPECT_NEAR(divergence / step.dot(Product(p.Fisher(), step).col(0)), 0.5, 1e-3);
}

TEST(ExponentialFamilyTest, ClosesAHierarchy) {
  const ExponentialFamily closed = Unwrap(FamilyOf(4, {{0, 1, 2}, {2, 3}, {1}}).Hierarchical());
  EXPECT_EQ(closed.masks(),
            FamilyOf(4, {{0, 1, 2}, {2, 3}, {1}, {0}, {2}, {3}, {0, 1}, {0, 2}, {1, 2}}).masks());
}

TEST(ExponentialFamilyTest, RefusesBadStatisticsAndLargeFamilies) {
  const auto create = [](const std::vector<Monomial>& statistics) {
    return ExponentialFamily::Create(2, statistics);
  };
  EXPECT_THAT(create({{0}, {0}}), IsError(kInvalid, "statistic 2 repeats"));
  EXPECT_THAT(create({{0}, {}}), IsError(kInvalid, "constant"));
  EXPECT_THAT(create({{2}}), IsError(kInvalid, "unknown spin"));
  EXPECT_THAT(ExponentialFamily::UpToOrder(400, 1), IsError(kInvalid, "is 14"));
  EXPECT_THAT(ExponentialFamily::UpToOrder(9, 9), IsError(kInvalid, "511 statistics"));
}

TEST(StateDistributionTest, NormalizesEqualWeightsAndThoseThatOverflow) {
  EXPECT_THAT(StateDistribution({0, 0, 0, 0}).probabilities(), testing::Each(0.25));
  const StateDistribution frozen({-3e4, 1e4, -2e4, 1e4});
  EXPECT_THAT(frozen.probabilities(), testing::ElementsAre(0, 0.5, 0, 0.5));
  EXPECT_NEAR(frozen.Entropy(), std::log(2), 1e-15);
}

}  // namespace
}  // namespace natgrad
