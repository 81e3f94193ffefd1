#include "core/local/descent/curvature_memory.h"

#include <ranges>
#include <vector>

namespace natgrad {
namespace {

// A pair is skipped if the cosine between its step and its change of gradient is below this, since
// its curvature may then be rounding error.
constexpr double kLeastCosine = 1e-10;

}  // namespace

void CurvatureMemory::Add(Eigen::VectorXd step, Eigen::VectorXd change) {
  // Where the objective is concave, older pairs would keep the steps short.
  if (!(step.dot(change) > 0)) return Clear();
  pairs_.emplace_front(std::move(step), std::move(change));
  if (std::ssize(pairs_) > capacity_) pairs_.pop_back();
}

// The L-BFGS two-loop recursion.
std::optional<Eigen::VectorXd> CurvatureMemory::Step(const Eigen::VectorXd& slopes,
                                                     const Eigen::VectorXd& free) const {
  struct Term {
    Eigen::VectorXd step;
    Eigen::VectorXd change;
    double curvature = 0;
    double weight = 0;
  };
  std::vector<Term> terms;
  Eigen::VectorXd result = -slopes.cwiseProduct(free);
  for (const auto& [step, change] : pairs_) {
    Term term{step.cwiseProduct(free), change.cwiseProduct(free)};
    term.curvature = term.step.dot(term.change);
    if (!(term.curvature > kLeastCosine * term.step.norm() * term.change.norm())) continue;
    term.weight = term.step.dot(result) / term.curvature;
    result -= term.weight * term.change;
    terms.push_back(std::move(term));
  }
  if (terms.empty()) return std::nullopt;
  result *= terms.front().curvature / terms.front().change.squaredNorm();
  for (const Term& term : std::views::reverse(terms)) {
    result += (term.weight - term.change.dot(result) / term.curvature) * term.step;
  }
  return result;
}

}  // namespace natgrad
