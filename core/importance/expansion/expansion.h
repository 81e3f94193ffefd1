// A sum of a few terms, each of which is a product of simple functions of single coordinates.
// Where such a sum fits a metric, it extrapolates far better than a stationary kernel does.
#pragma once

#include <Eigen/Core>
#include <compare>
#include <vector>

#include "core/importance/model/sites.h"

namespace natgrad::importance {

inline constexpr int kGreatestDegree = 6;

// Legendre's polynomial of one coordinate, times the distance from the coordinate's knot if it is
// `kinked`. For an unordered coordinate, it is 1 at the option `degree` - 1 and 0 at the others.
struct Factor {
  auto operator<=>(const Factor&) const = default;

  int coordinate = 0;
  int degree = 0;
  bool kinked = false;
};

// Its factors are sorted by their coordinates, which differ. No factor is constant.
using Term = std::vector<Factor>;

Factor FactorOf(const Term& term, int coordinate);

// The term with `factor` in place of what it has for that coordinate.
Term WithFactor(Term term, const Factor& factor);

// The values of all factors at some sites, whose ordered coordinates span about -1 to 1.
class FactorTable {
 public:
  FactorTable(Sites sites, std::vector<bool> unordered);

  const Sites& sites() const { return sites_; }

  Eigen::ArrayXd ValuesOf(const Term& term, const Eigen::ArrayXd& knots) const;

 private:
  Sites sites_;
  std::vector<bool> unordered_;
  std::vector<Eigen::ArrayXXd> polynomials_;  // For each coordinate, a column for each degree.
};

struct Expansion {
  Eigen::ArrayXd ValuesAt(const FactorTable& table) const;

  std::vector<Term> terms;
  Eigen::ArrayXd coefficients;
  Eigen::ArrayXd knots;  // One for each coordinate.
};

}  // namespace natgrad::importance
