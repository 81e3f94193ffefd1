#include <gtest/gtest.h>

#include "core/linear/kernels.h"
#include "core/linear/short_vectors.h"
#include "core/support/random.h"

namespace natgrad {
namespace {

Eigen::MatrixXd NormalMatrix(int rows, int columns) {
  Eigen::MatrixXd matrix(rows, columns);
  Random(rows).FillNormal(std::span<double>(matrix.data(), matrix.size()));
  return matrix;
}

TEST(ShortVectorsTest, AgreeWithOpenBlasAtEveryLength) {
  if (!IsShortColumn(4)) GTEST_SKIP() << "the processor lacks wide vectors";
  for (int n = 4; IsShortColumn(n); ++n) {
    const Eigen::MatrixXd columns = NormalMatrix(n, 3);
    const Eigen::VectorXd weights{{0.001, 0.002, 0.003}};
    Eigen::MatrixXd symmetric = Eigen::MatrixXd::Identity(n, n);
    AddShortOuterProducts(2, -1, weights.data(), columns, symmetric);
    EXPECT_TRUE(symmetric.isApprox(2 * Eigen::MatrixXd::Identity(n, n) -
                                   Product(columns * weights.asDiagonal(), columns.transpose())));

    Eigen::MatrixXd factor;
    ASSERT_TRUE(FactorShort(symmetric, factor));
    EXPECT_TRUE(factor.isLowerTriangular(0));
    EXPECT_TRUE(Product(factor, factor.transpose()).isApprox(symmetric));

    Eigen::MatrixXd product;
    ShortProduct(factor, columns, product);
    EXPECT_TRUE(product.isApprox(Product(factor, columns)));

    symmetric(n - 1, n - 1) = 0;
    EXPECT_FALSE(FactorShort(symmetric, factor));
  }
}

TEST(ShortVectorsTest, OrthogonalizeKeepsEachLength) {
  for (const int n : {1, 3, 8, 13, 70}) {
    const Eigen::MatrixXd before = NormalMatrix(n, std::min(n, kMaxOrthogonalized));
    Eigen::MatrixXd after = before;
    Orthogonalize(after);
    const Eigen::MatrixXd lengths = before.colwise().squaredNorm().asDiagonal();
    EXPECT_TRUE(TransposedProduct(after, after).isApprox(lengths, 1e-10)) << n;
  }
}

}  // namespace
}  // namespace natgrad
