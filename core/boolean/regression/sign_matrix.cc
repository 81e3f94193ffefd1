#include "core/boolean/regression/sign_matrix.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace natgrad {
namespace {

// The spacing of 2, 4, 8 and 16 even levels that quantize a standard normal number with the least
// squared error: J. Max, "Quantizing for Minimum Distortion" (1960).
constexpr std::array<double, kMaxPlanes> kLevelSpacings = {1.596, 0.996, 0.586, 0.335};

// For each byte of a word, a number for each of its values.
using ByteTables = std::array<std::array<double, 256>, 8>;

}  // namespace

SignPlanes SignPlanes::Quantize(std::span<const double> numbers, int count) {
  const double squares = std::inner_product(numbers.begin(), numbers.end(), numbers.begin(), 0.0);
  const double spacing = kLevelSpacings[count - 1] * std::sqrt(squares / numbers.size());
  SignPlanes planes{.words = std::vector<uint64_t>((numbers.size() + 63) / 64 * count),
                    .count = count,
                    .step = spacing / 2};
  if (spacing == 0) return planes;
  const double levels = 1 << count;
  for (size_t row = 0; row < numbers.size(); ++row) {
    const auto from_top =
        static_cast<uint64_t>(std::clamp(levels / 2 - numbers[row] / spacing, 0.0, levels - 1));
    for (int plane = 0; plane < count; ++plane) {
      planes.words[row / 64 * count + plane] |= (from_top >> plane & 1U) << row % 64;
    }
  }
  return planes;
}

SignPlanes SignPlanes::Times(const SignColumn& column) const {
  SignPlanes product = *this;
  for (size_t word = 0; word < column.size(); ++word) {
    for (int plane = 0; plane < count; ++plane) product.words[word * count + plane] ^= column[word];
  }
  return product;
}

SignMatrix SignMatrix::OfSamples(std::span<const SpinVector> samples) {
  SignMatrix matrix(samples.size());
  matrix.Resize(samples.front().size());
  std::vector<uint64_t> words(matrix.columns_);
  for (int word = 0; word < matrix.words_; ++word) {
    std::ranges::fill(words, 0);
    for (int row = word * 64; row < std::min(word * 64 + 64, matrix.rows_); ++row) {
      for (size_t spin = 0; spin < words.size(); ++spin) {
        words[spin] |= static_cast<uint64_t>(samples[row][spin] < 0) << row % 64;
      }
    }
    for (int spin = 0; spin < matrix.columns_; ++spin) matrix.Word(spin, word) = words[spin];
  }
  return matrix;
}

void SignMatrix::Resize(int columns) {
  columns_ = columns;
  groups_.resize(size_t{1} * ((columns + kLanes - 1) / kLanes) * words_);
}

void SignMatrix::Append(const SignColumn& column) {
  Resize(columns_ + 1);
  for (int word = 0; word < words_; ++word) Word(columns_ - 1, word) = column[word];
}

SignColumn SignMatrix::Product(const Monomial& monomial) const {
  SignColumn product(words_);
  for (const int column : monomial) {
    for (int word = 0; word < words_; ++word) product[word] ^= Word(column, word);
  }
  return product;
}

SignMatrix SignMatrix::Products(std::span<const Monomial> monomials) const {
  SignMatrix products(rows_);
  products.Resize(monomials.size());
  for (int product = 0; product < products.columns_; ++product) {
    for (const int column : monomials[product]) {
      for (int word = 0; word < words_; ++word) products.Word(product, word) ^= Word(column, word);
    }
  }
  return products;
}

void SignMatrix::Correlate(const SignPlanes& vector, std::vector<double>& products, int first,
                           int end) const {
  constexpr int kBatchGroups = 32;
  const DifferenceCounter count = DifferenceCounters().front();
  end = std::min(end, columns_);
  const int groups = (end + kLanes - 1) / kLanes;
  const double agreement = ((1 << vector.count) - 1.0) * rows_;
  products.resize(columns_);
  std::array<int32_t, size_t{kBatchGroups} * kLanes> counts;
  for (int group = first / kLanes; group < groups; group += kBatchGroups) {
    const size_t batch = std::min(kBatchGroups, groups - group);
    count(std::span(groups_).subspan(size_t{1} * group * words_, batch * words_), words_,
          vector.words.data(), vector.count, counts.data());
    const int start = group * kLanes;
    for (int i = 0; i < std::min<int>(counts.size(), end - start); ++i) {
      products[start + i] = vector.step * (agreement - 2.0 * counts[i]);
    }
  }
}

// Eight rows have 256 patterns of signs, so their sums are tabulated once for all columns.
std::vector<double> SignMatrix::TransposeTimes(std::span<const double> vector) const {
  std::vector<double> products(columns_, std::accumulate(vector.begin(), vector.end(), 0.0));
  ByteTables negated = {};
  for (int word = 0; word < words_; ++word) {
    for (int bit = 0; bit < 64; ++bit) {
      const double twice = word * 64 + bit < rows_ ? 2 * vector[word * 64 + bit] : 0;
      auto& table = negated[bit / 8];
      for (int rest = 0, top = 1 << bit % 8; rest < top; ++rest) {
        table[top + rest] = table[rest] + twice;
      }
    }
    for (int column = 0; column < columns_; ++column) {
      const uint64_t bits = Word(column, word);
      double sum = 0;
#pragma GCC unroll 8
      for (int byte = 0; byte < 8; ++byte) sum += negated[byte][bits >> 8 * byte & 0xffU];
      products[column] -= sum;
    }
  }
  return products;
}

// The transpose of the method above: columns with the same pattern in eight rows are summed first.
std::vector<double> SignMatrix::Times(std::span<const double> vector) const {
  std::vector<int> used;
  for (int column = 0; column < columns_; ++column) {
    if (vector[column] != 0) used.push_back(column);
  }
  std::vector<double> product(size_t{64} * words_,
                              std::accumulate(vector.begin(), vector.end(), 0.0));
  for (int word = 0; word < words_; ++word) {
    ByteTables sums = {};
    for (const int column : used) {
      const uint64_t bits = Word(column, word);
#pragma GCC unroll 8
      for (int byte = 0; byte < 8; ++byte) sums[byte][bits >> 8 * byte & 0xffU] += vector[column];
    }
    for (int bit = 63; bit >= 0; --bit) {
      auto& table = sums[bit / 8];
      double negative = 0;
      for (int rest = 0, top = 1 << bit % 8; rest < top; ++rest) {
        negative += table[top + rest];
        table[rest] += table[top + rest];
      }
      product[word * 64 + bit] -= 2 * negative;
    }
  }
  product.resize(rows_);
  return product;
}

}  // namespace natgrad
