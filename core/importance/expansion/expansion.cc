#include "core/importance/expansion/expansion.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace natgrad::importance {
namespace {

// By Bonnet's recursion. Each has a mean square of 1 between -1 and 1.
Eigen::ArrayXXd LegendrePolynomials(const Eigen::ArrayXd& x) {
  Eigen::ArrayXXd values(x.size(), kGreatestDegree + 1);
  values.col(0) = 1;
  values.col(1) = x;
  for (int k = 1; k < kGreatestDegree; ++k) {
    values.col(k + 1) = ((2 * k + 1) * x * values.col(k) - k * values.col(k - 1)) / (k + 1);
  }
  for (int k = 1; k <= kGreatestDegree; ++k) values.col(k) *= std::sqrt(2 * k + 1);
  return values;
}

}  // namespace

Factor FactorOf(const Term& term, int coordinate) {
  const auto found = std::ranges::find(term, coordinate, &Factor::coordinate);
  return found == term.end() ? Factor{.coordinate = coordinate} : *found;
}

Term WithFactor(Term term, const Factor& factor) {
  std::erase(term, FactorOf(term, factor.coordinate));
  if (factor.degree > 0 || factor.kinked) {
    term.insert(std::ranges::lower_bound(term, factor), factor);
  }
  return term;
}

FactorTable::FactorTable(Sites sites, std::vector<bool> unordered)
    : sites_(std::move(sites)), unordered_(std::move(unordered)) {
  polynomials_.reserve(sites_.cols());
  for (const auto& column : sites_.colwise()) polynomials_.push_back(LegendrePolynomials(column));
}

Eigen::ArrayXd FactorTable::ValuesOf(const Term& term, const Eigen::ArrayXd& knots) const {
  Eigen::ArrayXd values = Eigen::ArrayXd::Ones(sites_.rows());
  for (const auto& [i, degree, kinked] : term) {
    if (unordered_[i]) {
      values *= (sites_.col(i).array() == degree - 1.0).cast<double>();
      continue;
    }
    values *= polynomials_[i].col(degree);
    if (kinked) values *= (sites_.col(i).array() - knots[i]).abs();
  }
  return values;
}

Eigen::ArrayXd Expansion::ValuesAt(const FactorTable& table) const {
  Eigen::ArrayXd values = Eigen::ArrayXd::Zero(table.sites().rows());
  for (int k = 0; k < std::ssize(terms); ++k) {
    values += coefficients[k] * table.ValuesOf(terms[k], knots);
  }
  return values;
}

}  // namespace natgrad::importance
