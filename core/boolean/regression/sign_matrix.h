// A matrix of +1 and -1 with one bit for each entry, which is set for -1. An elementwise product of
// columns is then their XOR, and an inner product is rows - 2 popcount(XOR).
#pragma once

#include <climits>
#include <cstdint>
#include <span>
#include <vector>

#include "core/boolean/polynomial.h"
#include "core/boolean/regression/popcount.h"

namespace natgrad {

// One column. Bits past the last row are clear.
using SignColumn = std::vector<uint64_t>;

// A real vector rounded to step * sum over planes p of 2^p s_p, where each s_p is a column of
// signs.
struct SignPlanes {
  // Rounds to 2^count levels, spaced as suits normal numbers of the same mean square.
  static SignPlanes Quantize(std::span<const double> numbers, int count);

  // A column of signs, which needs one plane and no rounding.
  static SignPlanes Exactly(SignColumn column) { return {.words = std::move(column)}; }

  // The elementwise product with a column.
  SignPlanes Times(const SignColumn& column) const;

  std::vector<uint64_t> words;  // The planes' words for the same 64 rows are adjacent.
  int count = 1;
  double step = 1;
};

class SignMatrix {
 public:
  // Makes a matrix without columns. `rows` is at least 1.
  explicit SignMatrix(int rows) : rows_(rows), words_((rows + 63) / 64) {}

  // A row for each sample, and a column for each spin.
  static SignMatrix OfSamples(std::span<const SpinVector> samples);

  int rows() const { return rows_; }
  int columns() const { return columns_; }
  int words() const { return words_; }

  void Append(const SignColumn& column);

  // The product of the columns that `monomial` names.
  SignColumn Product(const Monomial& monomial) const;
  // A column for each monomial.
  SignMatrix Products(std::span<const Monomial> monomials) const;

  // Computes A' v, where A is this matrix. Columns outside [first, end) may be left out of
  // `products`, which is resized as needed.
  void Correlate(const SignPlanes& vector, std::vector<double>& products, int first = 0,
                 int end = INT_MAX) const;
  // A rough estimate of the work of Correlate, in nanoseconds (paced_job.h).
  double CorrelationCost(int planes) const { return columns_ * (2 + 0.35 * words_ * planes); }

  // A' v and A v without rounding. The second is quick if most of v is zero.
  std::vector<double> TransposeTimes(std::span<const double> vector) const;
  std::vector<double> Times(std::span<const double> vector) const;
  // A rough estimate of the work of either, in nanoseconds.
  double ProductCost() const { return words_ * (3000 + 8.0 * columns_); }

 private:
  uint64_t& Word(int column, int word) {
    return groups_[size_t{1} * (column / kLanes) * words_ + word].lanes[column % kLanes];
  }
  uint64_t Word(int column, int word) const {
    return groups_[size_t{1} * (column / kLanes) * words_ + word].lanes[column % kLanes];
  }
  void Resize(int columns);

  int rows_;
  int words_;
  int columns_ = 0;
  std::vector<LaneWords> groups_;
};

}  // namespace natgrad
