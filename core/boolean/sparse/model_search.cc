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

constexpr int kLeastBatch = 16;
constexpr double kBatchShare = 0.08;
constexpr double kSlice = 20e6;  // Of a refit, in nanoseconds for each result.
constexpr int kConfirmingRefits = 4;
constexpr int kPatiencePerSpin = 100;

constexpr int kMaxHazardDraws = 64;
constexpr double kTolerableHazard = 0.5;
// So that a wrong hazard is put right.
constexpr double kUnfilteredShare = 0.1;

}  // namespace

ModelSearch::ModelSearch(int spins, bool noisy, uint64_t seed)
    : noisy_(noisy), random_(seed), table_(spins) {}

SpinVector ModelSearch::Propose(Ticket ticket, const SearchProgress& /*progress*/) {
  in_flight_[ticket] = has_probe();
  if (!has_probe()) return BlindPoint();
  SpinVector probe = std::move(probes_.front());
  probes_.pop_front();
  return probe;
}

SpinVector ModelSearch::BlindPoint() {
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
  AddRow(result, /*blind=*/flight && !probe);
  Pass(progress);
}

void ModelSearch::AddRow(const Solution& result, bool blind) {
  if (table_.full()) {
    ++new_results_;
  } else if (noisy_ || known_.insert(HashOf(result.spins)).second) {
    table_.Add(result, blind);
    ++new_results_;
  }
}

void ModelSearch::RefuteModel(std::span<const Solution> counterexamples) {
  for (const Solution& result : counterexamples) AddRow(result, /*blind=*/false);
  models_.values.exact = false;
  models_.ranks.exact = false;
  fruitless_refits_ = 0;
}

void ModelSearch::Pass(const SearchProgress& progress) {
  if (!order_ && new_results_ >= BatchSize()) {
    const bool exact = models_.leader().exact;
    order_ = {.rows = table_.size(),
              .batch = BatchSize(),
              .effort = exact && !solved() ? fruitless_refits_ : 0,
              .seed = random_.NextWord()};
    new_results_ = 0;
    StartRefit();
  }
  if (!order_) return;
  if (!refit_) StartRefit();
  // A refit that the budget would outrun gets larger slices.
  order_->grant += kSlice * (progress.proposals_left().value_or(INT64_MAX) < kLeastBatch ? 10 : 1);
  std::optional<Update> update = refit_->Take(order_->grant);
  if (!update) return;
  models_ = std::move(update->models);
  probes_.assign(update->probes.begin(), update->probes.end());
  fruitless_refits_ = models_.leader().exact ? fruitless_refits_ + 1 : 0;
  ++refits_;
  order_.reset();
  refit_.reset();
}

int ModelSearch::BatchSize() const {
  if (models_.leader().exact && !solved()) return kLeastBatch;
  return std::max<int>(kLeastBatch, kBatchShare * models_.rows);
}

void ModelSearch::StartRefit() {
  refit_ =
      std::make_unique<PacedJob<Update>>([table = table_.FirstRows(order_->rows), models = models_,
                                          order = *order_](WorkMeter& meter) {
        Update update{.models = order.rows > models.rows ? Refit(table, models, meter) : models};
        Random random(order.seed);
        update.probes =
            FindProbes(update.models, table.spins(), order.batch, order.effort, random, meter);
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
          fruitless_refits_, order_);
}

}  // namespace natgrad
