#include "core/boolean/sparse/model_search.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/boolean/gibbs_sampler.h"
#include "core/boolean/sparse/probes.h"
#include "core/boolean/spin_coding.h"

namespace natgrad {
namespace {

// These constants are heuristics with no derivation. bench/boolean_evaluations.py and
// bench/boolean_scale.py measure their effect.
//
// A refit is due after this many new results, or this share of the rows if that is more.
constexpr int kLeastBatch = 16;
constexpr double kBatchShare = 0.08;
// The work on a refit that each result grants, in nanoseconds (paced_job.h). Near the end of the
// budget it is several times as much, so that the refit ends in time.
constexpr double kRefitWorkPerResult = 20e6;
constexpr int kFinalWorkFactor = 10;
// An exact model is solved after more fruitless refits than this.
constexpr int kConfirmingRefits = 4;
// Without a budget, the search stops after this many results for each spin without a gain.
constexpr int kPatiencePerSpin = 100;

// A uniform point is drawn again, up to so many times, while its predicted risk of being infeasible
// is above the limit.
constexpr int kMaxHazardDraws = 64;
constexpr double kTolerableHazard = 0.5;
// This share of the uniform points ignores the predicted risk, so that a wrong prediction is
// corrected.
constexpr double kUnfilteredShare = 0.1;

}  // namespace

ModelSearch::ModelSearch(int spins, bool noisy, uint64_t seed)
    : noisy_(noisy), random_(seed), table_(spins) {}

SpinVector ModelSearch::Propose(Ticket ticket, const SearchProgress& /*progress*/) {
  in_flight_[ticket] = has_probe();
  if (!has_probe()) return UnguidedPoint();
  SpinVector probe = std::move(probes_.front());
  probes_.pop_front();
  return probe;
}

SpinVector ModelSearch::UnguidedPoint() {
  SpinVector best = UniformSpins(table_.spins(), random_);
  if (models_.hazard.empty() || random_.Uniform() < kUnfilteredShare) return best;
  double least = Evaluate(models_.hazard.polynomial, best);
  for (int draw = 1; draw < kMaxHazardDraws && least > kTolerableHazard; ++draw) {
    SpinVector spins = UniformSpins(table_.spins(), random_);
    const double hazard = Evaluate(models_.hazard.polynomial, spins);
    if (hazard < least) std::tie(best, least) = std::pair(std::move(spins), hazard);
  }
  return best;
}

bool ModelSearch::IsProbe(Ticket ticket) const {
  const auto flight = in_flight_.find(ticket);
  return flight != in_flight_.end() && flight->second;
}

void ModelSearch::Observe(Ticket ticket, const Solution& result, const SearchProgress& progress) {
  const auto flight = in_flight_.extract(ticket);
  const bool probe = flight && flight.mapped();
  if (probe && progress.best && RanksBefore(result.outcome, progress.best->outcome)) {
    fruitless_refits_ = 0;
  }
  AddRow(result, /*unguided=*/flight && !probe);
  AdvanceRefit(progress);
}

void ModelSearch::AddRow(const Solution& result, bool unguided) {
  if (table_.full()) {
    ++new_results_;
  } else if (result.outcome.stopped_early) {
    // The point stays unknown, so that a later full result gets a row too.
    if (known_.contains(HashOf(result.spins))) return;
    table_.Add(result, unguided);
    ++new_results_;
  } else if (noisy_ || known_.insert(HashOf(result.spins)).second) {
    table_.Add(result, unguided);
    ++new_results_;
  }
}

void ModelSearch::RefuteModel(std::span<const Solution> counterexamples) {
  for (const Solution& result : counterexamples) AddRow(result, /*unguided=*/false);
  models_.values.exact = false;
  models_.ranks.exact = false;
  fruitless_refits_ = 0;
}

void ModelSearch::AdvanceRefit(const SearchProgress& progress) {
  if (!request_ && new_results_ >= BatchSize()) {
    const bool exact = models_.leader().exact;
    request_ = {.rows = table_.size(),
                .batch = BatchSize(),
                .effort = exact && !solved() ? fruitless_refits_ : 0,
                .seed = random_.NextWord()};
    new_results_ = 0;
    StartRefit();
  }
  if (!request_) return;
  if (!refit_) StartRefit();
  request_->granted_work +=
      kRefitWorkPerResult *
      (progress.proposals_left().value_or(INT64_MAX) < kLeastBatch ? kFinalWorkFactor : 1);
  std::optional<Update> update = refit_->Take(request_->granted_work);
  if (!update) return;
  models_ = std::move(update->models);
  probes_.assign(update->probes.begin(), update->probes.end());
  fruitless_refits_ = models_.leader().exact ? fruitless_refits_ + 1 : 0;
  ++refits_;
  request_.reset();
  refit_.reset();
}

int ModelSearch::BatchSize() const {
  if (models_.leader().exact && !solved()) return kLeastBatch;
  return std::max<int>(kLeastBatch, kBatchShare * models_.rows);
}

void ModelSearch::StartRefit() {
  refit_ =
      std::make_unique<PacedJob<Update>>([table = table_.FirstRows(request_->rows),
                                          models = models_, request = *request_](WorkMeter& meter) {
        Update update{.models = request.rows > models.rows ? Refit(table, models, meter) : models};
        Random random(request.seed);
        update.probes =
            FindProbes(update.models, table.spins(), request.batch, request.effort, random, meter);
        return update;
      });
}

bool ModelSearch::solved() const {
  return fruitless_refits_ > kConfirmingRefits && (models_.hazard.empty() || models_.hazard.exact);
}

std::optional<std::string> ModelSearch::ReasonToStop(const SearchProgress& progress) const {
  if (solved()) {
    return absl::StrCat("a model of ", models_.leader().polynomial.size(),
                        " terms explains every result, and no better point was found in it");
  }
  return StallReason(progress, kPatiencePerSpin * (table_.spins() + 1));
}

Distribution ModelSearch::Describe() const {
  return {.algorithm = "sparse-sngd", .updates = refits_, .model = models_.Describe()};
}

void ModelSearch::Transfer(Archive& archive) {
  archive(random_, table_, known_, models_, probes_, in_flight_, new_results_, refits_,
          fruitless_refits_, request_);
}

}  // namespace natgrad
