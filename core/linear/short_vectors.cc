#include "core/linear/short_vectors.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <type_traits>

#ifdef __x86_64__
#define NATGRAD_WIDE gnu::target("avx2,fma")
#else
#define NATGRAD_WIDE
#endif

namespace natgrad {
namespace {

// A "quad" is four doubles in one vector register, which may be loaded from any double's address.
using Quad [[gnu::vector_size(32), gnu::aligned(8), gnu::may_alias]] = double;
constexpr int kQuad = 4;
// Two columns of this many quads fit in the 16 registers of AVX2, with room for temporaries.
constexpr int kMaxQuads = 6;

bool HasWideVectors() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
  return true;
#endif
}

[[gnu::always_inline]] inline Quad& QuadAt(double* first) {
  return *reinterpret_cast<Quad*>(first);
}
[[gnu::always_inline]] inline const Quad& QuadAt(const double* first) {
  return *reinterpret_cast<const Quad*>(first);
}

// A column held in `kQuads` registers. The last quad ends where the column ends, so it overlaps the
// one before unless the length is a multiple of four. No load then reads past the column.
template <int kQuads>
class ShortColumn {
 public:
  [[gnu::always_inline]] explicit ShortColumn(int length) : last_(length - kQuad) {}

  [[gnu::always_inline]] ShortColumn(int length, const double* column) : ShortColumn(length) {
#pragma GCC unroll kMaxQuads
    for (int i = 0; i < kQuads; ++i) quads_[i] = QuadAt(column + Offset(i));
  }

  // this <- this + weight * column
  [[gnu::always_inline]] void Add(double weight, const double* column) {
#pragma GCC unroll kMaxQuads
    for (int i = 0; i < kQuads; ++i) quads_[i] += weight * QuadAt(column + Offset(i));
  }

  // column <- weight * this
  [[gnu::always_inline]] void Store(double weight, double* column) const {
#pragma GCC unroll kMaxQuads
    for (int i = 0; i < kQuads; ++i) QuadAt(column + Offset(i)) = weight * quads_[i];
  }

  // Zeroes the overlapping elements of the last quad, so that Dot counts each element once.
  [[gnu::always_inline]] void ClearOverlap() {
    const Quad lanes = {0, 1, 2, 3};
    const double overlap = kQuad * (kQuads - 1) - last_;
    quads_[kQuads - 1] = lanes < overlap ? Quad{} : quads_[kQuads - 1];
  }

  [[gnu::always_inline]] double Dot(const double* column) const {
    Quad sum = {};
#pragma GCC unroll kMaxQuads
    for (int i = 0; i < kQuads; ++i) sum += quads_[i] * QuadAt(column + Offset(i));
    return (sum[0] + sum[2]) + (sum[1] + sum[3]);
  }

  // column <- column - weight * this
  [[gnu::always_inline]] void SubtractFrom(double weight, double* column) const {
    const Quad last = QuadAt(column + last_) - weight * quads_[kQuads - 1];
#pragma GCC unroll kMaxQuads
    for (int i = 0; i + 1 < kQuads; ++i) QuadAt(column + Offset(i)) -= weight * quads_[i];
    QuadAt(column + last_) = last;
  }

 private:
  [[gnu::always_inline]] int Offset(int quad) const {
    return quad + 1 < kQuads ? kQuad * quad : last_;
  }

  int last_;  // The offset of the last quad.
  Quad quads_[kQuads] = {};
};

template <int kQuads>
[[NATGRAD_WIDE]] void ProductInRegisters(int n, int count, const double* square,
                                         const double* columns, double* product) {
  for (int j = 0; j < count; ++j, columns += n, product += n) {
    ShortColumn<kQuads> sum(n);
    const double* left = square;
    for (int k = 0; k < n; ++k, left += n) sum.Add(columns[k], left);
    sum.Store(1, product);
  }
}

template <int kQuads>
[[NATGRAD_WIDE]] void OuterProductsInRegisters(int n, double decay, double sign,
                                               const double* weights,
                                               const Eigen::Ref<const Eigen::MatrixXd>& columns,
                                               double* symmetric) {
  const Eigen::Index count = columns.cols();
  const Eigen::Index stride = columns.outerStride();
  for (int j = 0; j < n; ++j, symmetric += n) {
    ShortColumn<kQuads> sum(n);
    sum.Add(decay * sign, symmetric);
    const double* column = columns.data();
    for (int k = 0; k < count; ++k, column += stride) sum.Add(weights[k] * column[j], column);
    sum.Store(sign, symmetric);
  }
}

// The left-looking Cholesky algorithm, on whole columns.
template <int kQuads>
[[NATGRAD_WIDE]] bool FactorInRegisters(int n, const double* symmetric, double* factor) {
  double* column = factor;
  for (int j = 0; j < n; ++j, symmetric += n, column += n) {
    ShortColumn<kQuads> rest(n, symmetric);
    double pivot = symmetric[j];
    for (const double* earlier = factor; earlier != column; earlier += n) {
      rest.Add(-earlier[j], earlier);
      pivot -= earlier[j] * earlier[j];
    }
    if (!(pivot > 0) || std::isinf(pivot)) return false;
    rest.Store(std::sqrt(pivot) * (1 / pivot), column);
  }
  // The elements above the diagonal hold meaningless numbers, which affected nothing below it.
  for (int j = 1; j < n; ++j) std::fill_n(factor += n, j, 0.0);
  return true;
}

// Orthogonalize for short columns.
template <int kQuads>
[[NATGRAD_WIDE]] void GramSchmidtInRegisters(double* columns, int n, int count,
                                             Eigen::Index stride) {
  std::array<double, kMaxOrthogonalized> squared_lengths;  // NOLINT(*-member-init)
  for (int j = 0; j < count; ++j) {
    ShortColumn<kQuads> without_overlap(n, columns + j * stride);
    without_overlap.ClearOverlap();
    squared_lengths[j] = without_overlap.Dot(columns + j * stride);
  }
  for (int j = 0; j < count; ++j, columns += stride) {
    const ShortColumn<kQuads> done(n, columns);
    ShortColumn<kQuads> without_overlap = done;
    without_overlap.ClearOverlap();
    const double remainder = without_overlap.Dot(columns);
    if (remainder == 0) continue;
    const double inverse = 1 / remainder;
    double* later = columns + stride;
    for (int k = j + 1; k < count; ++k, later += stride) {
      done.SubtractFrom(without_overlap.Dot(later) * inverse, later);
    }
    done.Store(std::sqrt(squared_lengths[j] * inverse), columns);
  }
}

// Calls `kernel` with the number of quads that `length` needs, as a compile-time constant.
template <int kQuads = 1, typename Kernel>
auto WithQuads(Eigen::Index length, const Kernel& kernel) {
  if constexpr (kQuads < kMaxQuads) {
    if (length > Eigen::Index{kQuad} * kQuads) return WithQuads<kQuads + 1>(length, kernel);
  }
  return kernel(std::integral_constant<int, kQuads>());
}

[[gnu::always_inline]] inline double DotOf(const double* left, const double* right, int n) {
  Quad even = {};
  Quad odd = {};
  int i = 0;
  for (; i + 2 * kQuad <= n; i += 2 * kQuad) {
    even += QuadAt(left + i) * QuadAt(right + i);
    odd += QuadAt(left + i + kQuad) * QuadAt(right + i + kQuad);
  }
  double rest = 0;
  for (; i < n; ++i) rest += left[i] * right[i];
  even += odd;
  return (even[0] + even[2]) + (even[1] + even[3]) + rest;
}

// Orthogonalize for columns of any length. Each finished column is projected out of all later ones
// together, since the processor can overlap those independent steps.
[[gnu::always_inline]] inline void GramSchmidt(double* columns, int n, int count,
                                               Eigen::Index stride) {
  std::array<double, kMaxOrthogonalized> squared_lengths;  // NOLINT(*-member-init)
  std::array<double, kMaxOrthogonalized> shares;           // NOLINT(*-member-init)
  for (int j = 0; j < count; ++j) {
    squared_lengths[j] = DotOf(columns + j * stride, columns + j * stride, n);
  }
  for (int j = 0; j < count; ++j) {
    double* done = columns + j * stride;
    const double remainder = DotOf(done, done, n);
    if (remainder == 0) continue;
    const double inverse = 1 / remainder;
    for (int k = j + 1; k < count; ++k) shares[k] = DotOf(columns + k * stride, done, n) * inverse;
    const double stretch = std::sqrt(squared_lengths[j] * inverse);
    int i = 0;
    for (; i + kQuad <= n; i += kQuad) {
      const Quad part = QuadAt(done + i);
      for (int k = j + 1; k < count; ++k) QuadAt(columns + k * stride + i) -= shares[k] * part;
      QuadAt(done + i) = stretch * part;
    }
    for (; i < n; ++i) {
      const double part = done[i];
      for (int k = j + 1; k < count; ++k) columns[k * stride + i] -= shares[k] * part;
      done[i] = stretch * part;
    }
  }
}

// The same code, compiled for wide vector instructions.
[[NATGRAD_WIDE]] void WideGramSchmidt(double* columns, int n, int count, Eigen::Index stride) {
  GramSchmidt(columns, n, count, stride);
}

}  // namespace

bool IsShortColumn(Eigen::Index length) {
  return length >= kQuad && length <= Eigen::Index{kQuad} * kMaxQuads && HasWideVectors();
}

void ShortProduct(const Eigen::MatrixXd& square, const Eigen::MatrixXd& columns,
                  Eigen::MatrixXd& product) {
  product.resizeLike(columns);
  WithQuads(square.rows(), [&](auto quads) {
    ProductInRegisters<quads>(square.rows(), columns.cols(), square.data(), columns.data(),
                              product.data());
  });
}

void AddShortOuterProducts(double decay, double sign, const double* weights,
                           const Eigen::Ref<const Eigen::MatrixXd>& columns,
                           Eigen::MatrixXd& symmetric) {
  WithQuads(symmetric.rows(), [&](auto quads) {
    OuterProductsInRegisters<quads>(symmetric.rows(), decay, sign, weights, columns,
                                    symmetric.data());
  });
}

bool FactorShort(const Eigen::MatrixXd& symmetric, Eigen::MatrixXd& factor) {
  factor.resizeLike(symmetric);
  return WithQuads(symmetric.rows(), [&](auto quads) {
    return FactorInRegisters<quads>(symmetric.rows(), symmetric.data(), factor.data());
  });
}

void Orthogonalize(Eigen::Ref<Eigen::MatrixXd> columns) {
  if (IsShortColumn(columns.rows())) {
    WithQuads(columns.rows(), [&](auto quads) {
      GramSchmidtInRegisters<quads>(columns.data(), columns.rows(), columns.cols(),
                                    columns.outerStride());
    });
  } else if (HasWideVectors()) {
    WideGramSchmidt(columns.data(), columns.rows(), columns.cols(), columns.outerStride());
  } else {
    GramSchmidt(columns.data(), columns.rows(), columns.cols(), columns.outerStride());
  }
}

}  // namespace natgrad
