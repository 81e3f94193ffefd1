#include <gmock/gmock.h>

#include <Eigen/QR>
#include <bit>

#include "core/boolean/regression/message_passing.h"
#include "core/boolean/regression/subset_selection.h"
#include "tests/core/boolean/search/landscapes.h"

namespace natgrad {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

struct Samples {
  Samples(int rows, int spins, const Polynomial& function, Random& random) {
    for (int row = 0; row < rows; ++row) {
      points.push_back(UniformSpins(spins, random));
      values.push_back(Evaluate(function, points.back()));
    }
    matrix = SignMatrix::OfSamples(points);
  }

  Eigen::MatrixXd Design(const std::vector<Monomial>& support) const {
    return Eigen::MatrixXd::NullaryExpr(
        points.size(), support.size(),
        [&](int64_t row, int64_t term) { return 1.0 * Evaluate(support[term], points[row]); });
  }

  std::vector<SpinVector> points;
  std::vector<double> values;
  SignMatrix matrix{1};
};

TEST(PopcountTest, EveryFormThatTheCpuRunsCountsExactly) {
  Random random(1);
  for (const int words : {1, 7, 300}) {
    for (int plane_count = 1; plane_count <= kMaxPlanes; ++plane_count) {
      std::vector<uint64_t> planes(size_t{1} * words * plane_count);
      for (uint64_t& word : planes) word = random.NextWord();
      std::vector<LaneWords> groups(size_t{2} * words);
      std::vector<int32_t> expected(size_t{2} * kLanes);
      for (int i = 0; i < 2 * words * kLanes; ++i) {
        const int word = i / kLanes % words;
        // Lane 0 differs in every bit, to overflow a narrow counter.
        const uint64_t bits = i % kLanes == 0 ? ~planes[word * plane_count] : random.NextWord();
        groups[i / kLanes].lanes[i % kLanes] = bits;
        for (int plane = 0; plane < plane_count; ++plane) {
          expected[i / kLanes / words * kLanes + i % kLanes] +=
              std::popcount(bits ^ planes[word * plane_count + plane]) << plane;
        }
      }
      for (const DifferenceCounter count : DifferenceCounters()) {
        std::vector<int32_t> counts(expected.size());
        count(groups, words, planes.data(), plane_count, counts.data());
        EXPECT_EQ(counts, expected);
      }
    }
  }
}

TEST(SignMatrixTest, ProductsMatchTheDenseMatrix) {
  Random random(2);
  const std::vector<Monomial> support = {{}, {0}, {1, 8}, {2, 3, 10}};
  for (const int rows : {1, 64, 131}) {
    const Samples samples(rows, 11, {{{4}, 0.3}, {{1, 8}, 2}}, random);
    const SignMatrix columns = samples.matrix.Products(support);
    const Eigen::MatrixXd dense = samples.Design(support);
    const Eigen::VectorXd times = dense * Eigen::Vector4d(1, 0, -2.5, 4);
    EXPECT_THAT(columns.Times(std::vector<double>{1, 0, -2.5, 4}),
                Pointwise(DoubleNear(1e-12), times));
    const Eigen::VectorXd sums =
        dense.transpose() * Eigen::VectorXd::Map(samples.values.data(), rows);
    EXPECT_THAT(columns.TransposeTimes(samples.values), Pointwise(DoubleNear(1e-9), sums));
    std::vector<double> products;
    columns.Correlate(SignPlanes::Exactly(samples.matrix.Product({1, 8})), products);
    for (int term = 0; term < 4; ++term)
      EXPECT_EQ(products[term], dense.col(term).dot(dense.col(2)));
  }
}

TEST(LeastSquaresTest, AddingAndRemovingTermsGivesTheDirectFit) {
  Random random(3);
  Samples samples(90, 8, {{{}, 1}, {{0, 1}, 3}, {{2}, -2}, {{3, 4, 5}, 1}}, random);
  for (double& value : samples.values) value += 0.1 * random.Normal();
  WorkMeter meter;
  LeastSquares fit(samples.matrix, samples.values, std::vector<Monomial>{{6}, {2}}, meter);
  EXPECT_EQ(fit.SelectForward(std::vector<Contender>{{{7}, 12}, {{3, 4, 5}, 12}, {{0, 1}, 12}}, 10),
            2);
  EXPECT_EQ(fit.EliminateBackward(std::vector<double>(5, 12)), 1);
  EXPECT_THAT(fit.support(), testing::UnorderedElementsAre(Monomial{}, Monomial{2}, Monomial{0, 1},
                                                           Monomial{3, 4, 5}));
  const Eigen::VectorXd direct = samples.Design(fit.support())
                                     .householderQr()
                                     .solve(Eigen::VectorXd::Map(samples.values.data(), 90));
  for (int term = 0; term < 4; ++term) {
    EXPECT_NEAR(fit.polynomial()[term].coefficient, direct[term], 1e-7);
  }
  EXPECT_FALSE(IsExact(fit));
}

TEST(SubsetSelectionTest, RecoversHighOrdersFromFewerSamplesThanCandidates) {
  Random random(4);
  const Polynomial function = {
      {{}, 2}, {{3}, 1}, {{3, 9}, -1.5}, {{3, 9, 20}, 0.7}, {{3, 9, 20, 21}, 1}, {{5, 6, 7}, 0.9}};
  const Samples samples(120, 30, function, random);
  WorkMeter meter;
  LeastSquares fit(samples.matrix, samples.values, {}, meter);
  SelectSubset(fit, {}, meter);
  EXPECT_TRUE(IsExact(fit));
  EXPECT_THAT(fit.support(), testing::UnorderedElementsAreArray(SupportOf(function)));
}

TEST(SubsetSelectionTest, FindsNothingInNoise) {
  Random random(5);
  Samples samples(400, 40, {}, random);
  random.FillNormal(samples.values);
  WorkMeter meter;
  LeastSquares fit(samples.matrix, samples.values, {}, meter);
  SelectSubset(fit, {}, meter);
  EXPECT_LE(fit.support().size(), 2U);
}

TEST(MessagePassingTest, RecoversAGlassThatForwardSelectionCannot) {
  Random random(6);
  const Polynomial glass = TorusGlass(8, random);
  const Samples samples(600, 64, glass, random);
  WorkMeter meter;
  LeastSquares fit(samples.matrix, samples.values, {}, meter);
  SelectSubset(fit, {}, meter);
  EXPECT_FALSE(IsExact(fit));
  EXPECT_THAT(ProposeSupport(fit, 300, meter).value(),
              testing::UnorderedElementsAreArray(SupportOf(glass)));
}

}  // namespace
}  // namespace natgrad
