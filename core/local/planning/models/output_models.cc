#include "core/local/planning/models/output_models.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "core/model/residual_sketch.h"

namespace natgrad {
namespace {

// These constants bound the work of a step. A kernel's fit continues from the last one, so a few
// evaluations of the likelihood are enough, and only kFitsOfOneList constraints or pieces are
// refitted in a step. planner.h says how the constants of this folder were chosen.
constexpr int kMaxModelledConstraints = 24;
constexpr int kMaxModelledPieces = 16;
constexpr int kMaxFullMetricDimension = 24;
constexpr int kFitEvaluations = 8;
constexpr int kFitsOfOneList = 6;
// A kernel is refitted after 1 + (results in its model) / kResultsPerSkippedFit new results.
constexpr int kResultsPerSkippedFit = 70;

// The label of an unusable result in the model of failure. A usable one has the label -1, so the
// boundary at zero lies nearer to the usable results.
constexpr double kUnusableLabel = 1.5;

// Keeps a limit finite when a constraint's spread is tiny.
constexpr double kGreatestScaledLimit = 1e12;

// One position of a list of the outcomes, such as one constraint, for each result.
Eigen::VectorXd ColumnOf(const ChosenResults& selection, std::vector<double> Outcome::* list,
                         int position) {
  Eigen::VectorXd column(selection.results.size());
  for (int i = 0; i < column.size(); ++i) {
    column[i] = (selection.results[i]->outcome.*list)[position];
  }
  return column;
}

// The constraints that a step may break, with those that bind or are broken at the anchor first. A
// constraint is left out if it is constant, or far from zero compared with how much it varies.
std::vector<int> RelevantConstraints(const ChosenResults& selection) {
  std::vector<std::pair<double, int>> by_slack;
  for (int j = 0; j < selection.results.front()->outcome.constraints.size(); ++j) {
    const Eigen::VectorXd halves = ColumnOf(selection, &Outcome::constraints, j) / 2;
    const double range = halves.maxCoeff() - halves.minCoeff();
    if (range > 0 && halves.maxCoeff() > -range) by_slack.emplace_back(-halves[0] / range, j);
  }
  std::ranges::sort(by_slack);
  std::vector<int> relevant;
  for (const auto& [slack, position] : by_slack) {
    if (relevant.size() < kMaxModelledConstraints) relevant.push_back(position);
  }
  return relevant;
}

Eigen::VectorXd ValuesOf(const ChosenResults& selection) {
  Eigen::VectorXd values(selection.results.size());
  for (int i = 0; i < values.size(); ++i) values[i] = selection.results[i]->outcome.value;
  return values;
}

// One objective of each result behind ChosenResults::value_inputs. Where a stopped result has no
// guess, it takes the worst of the other results, which turns the search away from it.
Eigen::VectorXd ValuesWithGuesses(const ChosenResults& selection, int objective) {
  const auto value_of = [&](const StepResult* result) {
    const Outcome& outcome = result->outcome;
    if (objective == 0) return outcome.value;
    return outcome.stopped_early ? std::nan("") : outcome.other_values[objective - 1];
  };
  const auto& results =
      selection.with_guesses ? selection.with_guesses->results : selection.results;
  Eigen::VectorXd values(results.size());
  std::ranges::transform(results, values.begin(), value_of);
  double worst = value_of(selection.results.front());
  for (const double value : values) worst = std::fmax(worst, value);
  return values.array().isNaN().select(worst, values);
}

// The pieces of the objective that may take the lead in a step, the greatest at the anchor first.
// As for constraints, one is left out if its gap to the value is large compared with how much that
// gap varies.
std::vector<int> RelevantPieces(const ChosenResults& selection) {
  const std::vector<double>& at_anchor = selection.results.front()->outcome.pieces;
  const Eigen::VectorXd values = ValuesOf(selection);
  std::vector<int> relevant;
  for (int j = 0; j < at_anchor.size(); ++j) {
    const Eigen::VectorXd gaps = values / 2 - ColumnOf(selection, &Outcome::pieces, j) / 2;
    const bool leads = at_anchor[j] == std::ranges::max(at_anchor);
    if (leads || gaps.minCoeff() <= gaps.maxCoeff() - gaps.minCoeff()) relevant.push_back(j);
  }
  std::ranges::stable_sort(relevant, {}, [&](int j) { return -at_anchor[j]; });
  relevant.resize(std::min<size_t>(relevant.size(), kMaxModelledPieces));
  return relevant;
}

// Whether all results have the list, with the same length.
bool AllHave(const ChosenResults& selection, std::vector<double> Outcome::* list) {
  const size_t count = (selection.results.front()->outcome.*list).size();
  return count > 0 && std::ranges::all_of(selection.results, [&](const StepResult* result) {
           return (result->outcome.*list).size() == count;
         });
}

// The logarithm of the probability that a standard normal number is below z. Where erfc would
// underflow, it is the first term of the asymptotic series.
double LogNormalProbability(double z) {
  constexpr double kLeastExact = -30;
  if (z > kLeastExact) return std::log(std::erfc(-z / std::numbers::sqrt2) / 2);
  return -z * z / 2 - std::log(-z * std::sqrt(2 * std::numbers::pi));
}

}  // namespace

OutputModels::OutputModels(const ChosenResults& selection, const Merit& merit,
                           const Settings& settings, LearnedKernels& kernels)
    : settings_(settings) {
  if (AllHave(selection, &Outcome::other_values)) {
    ModelAllObjectives(selection, kernels);
  } else if (AllHave(selection, &Outcome::pieces)) {
    ModelPieces(selection, kernels);
  } else {
    ModelObjective(selection, kernels);
  }
  ModelConstraints(selection, merit, kernels);
  if (selection.unusable.cols() > 0) ModelFailure(selection, kernels.failure);
}

void OutputModels::ModelObjective(const ChosenResults& selection, LearnedKernels& kernels) {
  const auto& [results, inputs, unusable, pending, with_guesses] = selection;
  FitSettings fit{.noisy = settings_.noisy, .evaluations = kFitEvaluations};
  if (!settings_.local || !AllHave(selection, &Outcome::residuals)) {
    objective_process_ = &AddProcess(selection.value_inputs(), ValuesWithGuesses(selection, 0),
                                     pending, fit, kernels.objective);
    objective_ = ModelOfValues(*objective_process_, inputs.dimension());
    return;
  }

  Eigen::MatrixXd residuals(results.size(), results.front()->outcome.residuals.size());
  for (int i = 0; i < results.size(); ++i) {
    residuals.row(i) = Eigen::VectorXd::Map(results[i]->outcome.residuals.data(), residuals.cols());
  }
  fit.residuals = true;
  objective_process_ = &AddProcess(inputs, residuals, pending, fit, kernels.objective);
  const GaussianProcess* sketch_error = nullptr;
  if (residuals.cols() == kMaxModelledResiduals) {
    const Eigen::VectorXd errors = ValuesOf(selection) - residuals.rowwise().squaredNorm();
    sketch_error = &AddProcess(inputs, errors, pending, fit, kernels.sketch_error);
  }
  objective_ = ModelOfResiduals(*objective_process_, sketch_error, inputs.dimension());
}

void OutputModels::ModelAllObjectives(const ChosenResults& selection, LearnedKernels& kernels) {
  const FitSettings fit{.noisy = settings_.noisy, .evaluations = kFitEvaluations};
  const auto add = [&](const Eigen::VectorXd& column, LearnedKernel& kernel) {
    objective_processes_.push_back(
        &AddProcess(selection.value_inputs(), column, selection.pending, fit, kernel));
  };
  add(ValuesWithGuesses(selection, 0), kernels.objective);
  for (int j = 0; j < selection.results.front()->outcome.other_values.size(); ++j) {
    add(ValuesWithGuesses(selection, j + 1), kernels.other_values[j]);
  }
  objective_process_ = objective_processes_.front();
  objective_ = ModelOfValues(*objective_process_, selection.inputs.dimension());
}

void OutputModels::ModelPieces(const ChosenResults& selection, LearnedKernels& kernels) {
  const std::vector<int> relevant = RelevantPieces(selection);
  std::vector<const GaussianProcess*> pieces;
  for (const auto& [position, process] :
       AddProcesses(selection, &Outcome::pieces, relevant, kernels.pieces)) {
    pieces.insert(position == relevant.front() ? pieces.begin() : pieces.end(), process);
  }
  objective_process_ = pieces.front();
  objective_ = ModelOfPieces(std::move(pieces), selection.inputs.dimension());
}

void OutputModels::ModelConstraints(const ChosenResults& selection, const Merit& merit,
                                    LearnedKernels& kernels) {
  for (const auto& [position, process] : AddProcesses(
           selection, &Outcome::constraints, RelevantConstraints(selection), kernels.constraints)) {
    limits_.push_back({process, merit.constraint_spread(position), /*is_constraint=*/true});
  }
}

std::vector<std::pair<int, const GaussianProcess*>> OutputModels::AddProcesses(
    const ChosenResults& selection, std::vector<double> Outcome::* list, std::vector<int> relevant,
    std::map<int, LearnedKernel>& kernels) {
  std::erase_if(kernels, [&](const auto& entry) {
    return std::ranges::find(relevant, entry.first) == relevant.end();
  });
  std::ranges::stable_sort(relevant, {}, [&](int j) { return kernels[j].results_at_fit; });
  std::vector<std::pair<int, const GaussianProcess*>> added;
  for (const int j : relevant) {
    const bool refit = added.size() < kFitsOfOneList;
    const FitSettings fit{.noisy = settings_.noisy, .evaluations = refit ? kFitEvaluations : 0};
    added.emplace_back(j, &AddProcess(selection.inputs, ColumnOf(selection, list, j),
                                      selection.pending, fit, kernels[j]));
  }
  return added;
}

// Classifies by regression on labels: the prediction is negative where results are likely to be
// usable. Failures that do not depend on the point are absorbed by the nugget.
void OutputModels::ModelFailure(const ChosenResults& selection, LearnedKernel& kernel) {
  const int usable = selection.inputs.count();
  const int count = usable + selection.unusable.cols();
  Eigen::MatrixXd offsets(selection.inputs.dimension(), count);
  offsets << selection.inputs.offsets, selection.unusable;
  Eigen::VectorXd labels = Eigen::VectorXd::Constant(count, kUnusableLabel);
  labels.head(usable).setConstant(-1);
  const TrainingInputs inputs(std::move(offsets), Eigen::VectorXd::Zero(count),
                              KernelShape::kMatern52);
  const FitSettings fit{
      .noisy = true, .warped = false, .full_metric = false, .evaluations = kFitEvaluations};
  const GaussianProcess& process =
      AddProcess(inputs, labels, Eigen::MatrixXd(inputs.dimension(), 0), fit, kernel);
  limits_.push_back({&process, 1, /*is_constraint=*/false});
}

const GaussianProcess& OutputModels::AddProcess(const TrainingInputs& inputs,
                                                const Eigen::MatrixXd& outputs,
                                                const Eigen::MatrixXd& pending, FitSettings fit,
                                                LearnedKernel& kernel) {
  const TrainingOutputs standardized(outputs);
  fit.full_metric =
      fit.full_metric && settings_.local && inputs.dimension() <= kMaxFullMetricDimension;
  CarryOver(inputs, standardized, fit, kernel.hyperparameters);
  const int interval = 1 + inputs.count() / kResultsPerSkippedFit;
  const bool due =
      kernel.results_at_fit == 0 || settings_.result_count >= kernel.results_at_fit + interval;
  if (due && fit.evaluations > 0 && inputs.count() > 2) {
    FitHyperparameters(inputs, standardized, fit, kernel.hyperparameters);
    kernel.results_at_fit = settings_.result_count;
  }
  return processes_.emplace_back(inputs, standardized, kernel.hyperparameters, pending);
}

double OutputModels::Limit(int index, const Eigen::VectorXd& offset, double caution,
                           Eigen::VectorXd* gradient) const {
  const auto& [process, spread, is_constraint] = limits_[index];
  const double warped = ConfidenceBound(*process, offset, is_constraint ? caution : 0, gradient);
  const double scaled =
      std::clamp(process->Unwarp(0, warped) / spread, -kGreatestScaledLimit, kGreatestScaledLimit);
  if (gradient != nullptr) {
    *gradient *= process->UnwarpSlope(0, warped) / spread / std::sqrt(1 + scaled * scaled);
  }
  return std::asinh(scaled);
}

double OutputModels::LogChanceOfFeasibility(const Eigen::VectorXd& offset) const {
  double sum = 0;
  for (const LimitModel& limit : limits_) {
    const GaussianProcess& process = *limit.process;
    const GaussianProcess::Site site = process.At(offset);
    const double deviation = std::hypot(
        process.signal(0) * std::sqrt(process.VarianceShare(site, nullptr)), process.roughness(0));
    sum += LogNormalProbability((process.Warp(0, 0) - process.Means(site)[0]) / deviation);
  }
  return sum;
}

double OutputModels::ConstraintRoughness(int index, const Eigen::VectorXd& offset) const {
  const auto& [process, spread, is_constraint] = limits_[index];
  if (!is_constraint) return 0;
  const double warped = ConfidenceBound(*process, offset, 0, nullptr);
  const auto limit_of = [&, process = process, spread = spread](double shift) {
    return std::asinh(process->Unwarp(0, warped + shift) / spread);
  };
  return (limit_of(process->roughness(0)) - limit_of(-process->roughness(0))) / 2;
}

}  // namespace natgrad
