#include "core/analysis/bound/linear_program.h"

#include <algorithm>
#include <cmath>
#include <coin/ClpEventHandler.hpp>
#include <coin/ClpFactorization.hpp>
#include <coin/ClpSimplex.hpp>
#include <limits>
#include <utility>

namespace natgrad {
namespace {

// An inequality is dropped after being slack at so many optima in a row. The value is not tuned.
constexpr int kMaxIdleRounds = 3;

// A rough estimate of the work of starting a solve, for each entry of the program.
constexpr int kSetupWorkPerEntry = 100;

// Charges each pivot by the size of the matrix and of its factors. Unlike a clock, that gives the
// same bound on every run.
class WorkMeter final : public ClpEventHandler {
 public:
  explicit WorkMeter(int64_t& work) : work_(&work) {}

  ClpEventHandler* clone() const override { return new WorkMeter(*this); }

  int event(Event kind) override {
    constexpr int kGoOn = -1;
    if (kind != endOfIteration) return kGoOn;
    const ClpFactorization& factors = *model_->factorization();
    const int64_t dense = factors.numberDense();
    *work_ -= model_->numberRows() + model_->numberColumns() + model_->getNumElements() / 2 +
              2 * (factors.numberElementsL() + factors.numberElementsU() + dense * dense) +
              factors.numberElementsR();
    return *work_ > 0 ? kGoOn : 0;
  }

 private:
  int64_t* work_;
};

}  // namespace

LinearProgram::LinearProgram(std::vector<double> costs)
    : costs_(std::move(costs)), cost_unit_(0), solver_(std::make_unique<ClpSimplex>()) {
  for (const double cost : costs_) cost_unit_ = std::max(cost_unit_, std::abs(cost));
  solver_->setLogLevel(0);
  solver_->scaling(0);
  // Clp's code for "always perturb". Equal couplings make these programs very degenerate.
  solver_->setPerturbation(50);
  solver_->resize(0, costs_.size());
  for (size_t column = 0; column < costs_.size(); ++column) {
    solver_->setColumnBounds(column, -1, 1);
    solver_->setObjectiveCoefficient(column, costs_[column] / cost_unit_);
    solver_->primalColumnSolution()[column] = costs_[column] < 0 ? 1 : -1;
  }
}

LinearProgram::~LinearProgram() = default;

void LinearProgram::Add(std::span<const Inequality> inequalities) {
  std::vector<CoinBigIndex> starts = {0};
  std::vector<int> columns;
  std::vector<double> factors;
  std::vector<double> lower;
  for (const Inequality& inequality : inequalities) {
    for (const auto& [column, factor] : inequality.entries) {
      columns.push_back(column);
      factors.push_back(factor);
    }
    starts.push_back(columns.size());
    lower.push_back(inequality.least);
    rows_.push_back({inequality});
  }
  solver_->addRows(lower.size(), lower.data(), nullptr, starts.data(), columns.data(),
                   factors.data());
}

bool LinearProgram::Solve(int64_t& work) {
  const WorkMeter meter(work);
  solver_->passInEventHandler(&meter);
  work -= kSetupWorkPerEntry * (solver_->getNumElements() + costs_.size());
  solver_->dual();
  return solver_->isProvenOptimal();
}

void LinearProgram::DropIdle() {
  std::vector<int> idle;
  for (size_t row = 0; row < rows_.size(); ++row) {
    const bool slack = solver_->getRowStatus(row) == ClpSimplex::basic &&
                       rows_[row].inequality.Violation(point()) < -kLeastViolation;
    rows_[row].idle_rounds = slack ? rows_[row].idle_rounds + 1 : 0;
    if (rows_[row].idle_rounds >= kMaxIdleRounds) idle.push_back(row);
  }
  solver_->deleteRows(idle.size(), idle.data());
  std::erase_if(rows_, [](const Row& row) { return row.idle_rounds >= kMaxIdleRounds; });
}

std::span<const double> LinearProgram::point() const {
  return {solver_->getColSolution(), costs_.size()};
}

double LinearProgram::CertifiedBound() const {
  // For any y >= 0 and feasible z:  c.z >= y.b + (c - y A).z >= y.b - |c - y A|_1.
  std::vector<double> reduced_costs = costs_;
  double bound = 0;
  double magnitude = 0;
  for (size_t row = 0; row < rows_.size(); ++row) {
    const double multiplier = solver_->getRowPrice()[row] * cost_unit_;
    if (!(multiplier > 0 && std::isfinite(multiplier))) continue;
    const Inequality& inequality = rows_[row].inequality;
    bound += multiplier * inequality.least;
    magnitude += multiplier * std::abs(inequality.least);
    for (const auto& [column, factor] : inequality.entries) {
      reduced_costs[column] -= multiplier * factor;
      magnitude += multiplier * std::abs(factor);
    }
  }
  for (size_t column = 0; column < costs_.size(); ++column) {
    bound -= std::abs(reduced_costs[column]);
    magnitude += std::abs(costs_[column]);
  }
  // No sum above has more operations than this, and each rounds by less than epsilon * magnitude.
  const double operations = 2 * (rows_.size() + costs_.size());
  return bound - operations * std::numeric_limits<double>::epsilon() * magnitude;
}

}  // namespace natgrad
