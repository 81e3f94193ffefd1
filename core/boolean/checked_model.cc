#include "core/boolean/checked_model.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/boolean/model_check.h"
#include "core/boolean/spin_coding.h"
#include "core/support/archive.h"
#include "core/wrappers/forwarding.h"

namespace natgrad {
namespace {

// A check may read all results. So the next one waits for one new result for every so many old
// ones, which bounds the average work for each result.
constexpr int64_t kResultsPerCheckedResult = 64;

class CheckedModel final : public ForwardingOptimizer {
 public:
  CheckedModel(std::unique_ptr<Optimizer> inner, Space space)
      : ForwardingOptimizer(std::move(inner)),
        space_(std::move(space)),
        check_(space_.free_variables().size()) {}

  void Observe(Ticket ticket, const Point& point, const Outcome& outcome) override {
    inner().Observe(ticket, point, outcome);
    NoteResult(point, outcome);
  }

  void Import(const Point& point, const Outcome& outcome) override {
    inner().Import(point, outcome);
    NoteResult(point, outcome);
  }

  void SetBudget(std::optional<int64_t> budget) override {
    inner().SetBudget(budget);
    if (inner().Converged()) CheckInnerModel();
  }

  Distribution Describe() const override {
    Distribution distribution = inner().Describe();
    std::optional<LearnedModel>& model = distribution.model;
    const std::optional<LearnedModel>& verified = check_.verified();
    if (model && model->exact) {
      if (check_.IsVerified(*model)) model->polynomial = verified->polynomial;
      model->exact = check_.Check(*model).holds;
    }
    if (!(model && model->exact) && verified && !verified->of_ranks) model = verified;
    if (model && model->exact) model->results = check_.CountResults(*model);
    return distribution;
  }

  void Transfer(Archive& archive) override { archive(check_, results_, next_check_, inner()); }

 private:
  void NoteResult(const Point& point, const Outcome& outcome) {
    if (!outcome.stopped_early) check_.Add({SpinsOf(space_, point), outcome.ForRanking()});
    if (++results_ >= next_check_ || inner().Converged()) CheckInnerModel();
  }

  void CheckInnerModel() {
    next_check_ =
        results_ + std::max<int64_t>(GenerationSize(), results_ / kResultsPerCheckedResult);
    std::optional<LearnedModel> model = inner().Describe().model;
    if (!model || !model->exact) return;
    const ModelCheck::Verdict verdict = check_.Check(*model);
    if (verdict.holds) return check_.SetVerified(*std::move(model));
    std::vector<Observation> counterexamples;
    counterexamples.reserve(verdict.counterexamples.size());
    for (const auto& [spins, outcome] : verdict.counterexamples) {
      counterexamples.push_back({PointOf(space_, spins), outcome});
    }
    inner().RefuteModel(counterexamples);
  }

  const Space space_;
  ModelCheck check_;
  int64_t results_ = 0;
  int64_t next_check_ = 0;
};

}  // namespace

std::unique_ptr<Optimizer> WithCheckedModel(std::unique_ptr<Optimizer> inner, Space space) {
  return std::make_unique<CheckedModel>(std::move(inner), std::move(space));
}

}  // namespace natgrad
