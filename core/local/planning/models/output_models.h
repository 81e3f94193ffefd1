// The Gaussian processes of all that a simulator gives: the objective, each constraint that may
// bind, and whether the evaluation fails. The models of the constraints and of failure are together
// called the "limits" of a step.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "core/local/planning/merit.h"
#include "core/local/planning/models/learned_kernels.h"
#include "core/local/planning/models/objective_models.h"
#include "core/local/planning/models/selection.h"
#include "core/model/gaussian_process.h"
#include "core/model/hyperparameter_fit.h"

namespace natgrad {

class OutputModels {
 public:
  struct Settings {
    bool noisy = false;
    bool local = true;  // Whether the models are for a trust region, or else for the whole space.
    // Evidence::result_count. Kernels are not fitted twice to the same results.
    int64_t result_count = 0;
  };

  // Fits the kernels that are due.
  OutputModels(const ChosenResults& selection, const Merit& merit, const Settings& settings,
               LearnedKernels& kernels);

  const ObjectiveModel& objective() const { return *objective_; }

  // The process behind objective(), or behind its leading piece. Its variance says where the
  // objective is least known.
  const GaussianProcess& objective_process() const { return *objective_process_; }

  // With several objectives, the process of each.
  const std::vector<const GaussianProcess*>& objective_processes() const {
    return objective_processes_;
  }

  int limit_count() const { return limits_.size(); }

  // The predicted value of a limit, which holds when it is <= 0. A constraint is on the scale of
  // Merit::Violation, and includes a margin of `caution` standard deviations. `gradient` may be
  // null.
  double Limit(int index, const Eigen::VectorXd& offset, double caution,
               Eigen::VectorXd* gradient) const;

  // The standard deviation of a result around Limit's smooth value. Zero for the limit on failures.
  double ConstraintRoughness(int index, const Eigen::VectorXd& offset) const;

  // The logarithm of the probability that a result keeps all limits, if they are independent.
  double LogChanceOfFeasibility(const Eigen::VectorXd& offset) const;

 private:
  struct LimitModel {
    const GaussianProcess* process;
    double spread;
    bool is_constraint;
  };

  void ModelObjective(const ChosenResults& selection, LearnedKernels& kernels);
  void ModelAllObjectives(const ChosenResults& selection, LearnedKernels& kernels);
  void ModelPieces(const ChosenResults& selection, LearnedKernels& kernels);
  void ModelConstraints(const ChosenResults& selection, const Merit& merit,
                        LearnedKernels& kernels);
  void ModelFailure(const ChosenResults& selection, LearnedKernel& kernel);

  // Returns a process for each of the `relevant` positions in one of the outcomes' lists. It
  // forgets the kernels of the other positions, and refits only the few that have waited longest.
  std::vector<std::pair<int, const GaussianProcess*>> AddProcesses(
      const ChosenResults& selection, std::vector<double> Outcome::* list,
      std::vector<int> relevant, std::map<int, LearnedKernel>& kernels);

  // Fits the kernel first, if that is due and `fit` allows any evaluations.
  const GaussianProcess& AddProcess(const TrainingInputs& inputs, const Eigen::MatrixXd& outputs,
                                    const Eigen::MatrixXd& pending, FitSettings fit,
                                    LearnedKernel& kernel);

  Settings settings_;
  std::deque<GaussianProcess> processes_;
  std::unique_ptr<ObjectiveModel> objective_;
  const GaussianProcess* objective_process_ = nullptr;
  std::vector<const GaussianProcess*> objective_processes_;
  std::vector<LimitModel> limits_;
};

}  // namespace natgrad
