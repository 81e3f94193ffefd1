#include "core/model/surrogate/surrogate.h"

#include <algorithm>
#include <cfloat>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/boolean/spin_coding.h"
#include "core/model/surrogate/outcome_model.h"
#include "core/support/archive.h"
#include "core/wrappers/forwarding.h"

namespace natgrad {
namespace {

// These constants are heuristics with no recorded tuning. bench/bbob_evaluations.py and
// bench/fleet.py measure their effect.
//
// How many generations the model may answer before the trials now in flight have come back.
constexpr double kGenerationsAhead = 4;
// At least this share of a generation is evaluated, which matters in a large one.
constexpr double kLeastEvaluatedShare = 0.06;

// Only the first few points of a large generation are picked by the model, which bounds the work.
constexpr int kMaxRankedPicks = 32;

// The coordinates of points in flight are kept, up to 8 MB, so that the model can predict their
// results. For further points the optimizer waits for the true results.
constexpr size_t kMaxNumbersInFlight = 1'000'000;

// Decides when to evaluate the model's optimum, and how far to look for it. Each optimum that is no
// new best result doubles the interval and halves the radius, and each success undoes two such
// misses. Evaluating the optimum in every generation would leave the model little but its own
// optima to learn from.
class OptimumSchedule {
 public:
  // Counts a generation, and returns whether the optimum should be evaluated in it.
  bool Due() { return ++generations_ >= std::min(2 << misses_, kLongestInterval); }
  void Tried() { generations_ = 0; }
  void Record(bool gained) { misses_ = std::clamp(misses_ + (gained ? -2 : 1), 0, kMaxMisses); }
  double radius() const { return kGreatestRadius / (1 << misses_); }

  void Transfer(Archive& archive) { archive(generations_, misses_); }

 private:
  static constexpr int kLongestInterval = 8;  // In generations.
  static constexpr int kMaxMisses = 4;
  static constexpr double kGreatestRadius = 5;  // In the unit of OutcomeModel::Optimum.

  int64_t generations_ = 0;
  int misses_ = 0;
};

class Surrogate final : public ForwardingOptimizer {
 public:
  Surrogate(std::unique_ptr<Optimizer> inner, const Space& space)
      : ForwardingOptimizer(std::move(inner)), model_(space) {}

  std::optional<Point> Propose(Ticket ticket) override {
    model_.RefitIfDue();
    if (MayAnswerFromModel()) AnswerFromModel();
    if (inner().Converged()) return std::nullopt;
    if (waiting_.empty()) DrawGeneration();
    if (waiting_.empty()) return std::nullopt;

    const auto next = MostPromising();
    Point point = next->point;
    if (next->drawn() && in_flight_.size() * point.size() > kMaxNumbersInFlight) {
      next->point = Point();
    }
    in_flight_.emplace(ticket, std::move(*next));
    waiting_.erase(next);
    ++handed_out_;
    return point;
  }

  void Observe(Ticket ticket, const Point& point, const Outcome& outcome) override {
    ++results_;
    auto finished = in_flight_.extract(ticket);
    if (finished.empty()) return;
    const bool best = model_.Add(point, outcome);
    if (!finished.mapped().drawn()) optimum_schedule_.Record(best);
    if (finished.mapped().answered) {
      if (best) inner().Import(point, outcome);
      return;
    }
    evaluated_.push_back(std::move(finished.mapped()));
    evaluated_.back().point = point;
    evaluated_.back().outcome = outcome.ValueAndConstraints();
    const auto drawn = std::ranges::count_if(evaluated_, &Candidate::drawn);
    if (drawn >= inner().GenerationSize()) Answer(std::exchange(evaluated_, {}));
  }

  void Import(const Point& point, const Outcome& outcome) override {
    ++results_;
    model_.AddImport(point, outcome);
    inner().Import(point, outcome);
  }

  void Withdraw(Ticket ticket) override {
    const auto flight = in_flight_.extract(ticket);
    if (flight && !flight.mapped().answered) inner().Withdraw(flight.mapped().inner_ticket);
  }

  Distribution Describe() const override {
    Distribution distribution = inner().Describe();
    distribution.results_used = results_used_;
    return distribution;
  }

  void Transfer(Archive& archive) override {
    archive(model_, optimum_schedule_, last_inner_ticket_, waiting_, in_flight_, evaluated_,
            handed_out_, results_, results_used_, inner());
  }

 private:
  struct Candidate {
    // Whether `inner` drew the point. Otherwise it is the model's optimum.
    bool drawn() const { return inner_ticket != kNoTicket; }
    void Transfer(Archive& archive) { archive(inner_ticket, point, outcome, answered); }

    Ticket inner_ticket = kNoTicket;
    Point point;  // Empty while in flight, if kMaxNumbersInFlight is exceeded.
    Outcome outcome = {};
    bool answered = false;  // Whether `inner` got a prediction while the point was in flight.
  };

  void DrawGeneration() {
    if (model_.fitted() && optimum_schedule_.Due()) {
      std::optional<Point> optimum = model_.Optimum(optimum_schedule_.radius());
      const auto is_optimum = [&](const auto& flight) { return flight.second.point == optimum; };
      if (optimum && std::ranges::none_of(in_flight_, is_optimum)) {
        waiting_.push_back({kNoTicket, *std::move(optimum)});
        optimum_schedule_.Tried();
      }
    }
    for (int left = inner().GenerationSize(); left > 0; --left) {
      std::optional<Point> point = inner().Propose(++last_inner_ticket_);
      if (!point) return;
      waiting_.push_back({last_inner_ticket_, *std::move(point)});
    }
  }

  bool MustEvaluate(const Candidate& candidate) const {
    return !candidate.drawn() || !model_.HasBestLevels(candidate.point);
  }

  std::vector<Candidate>::iterator MostPromising() {
    if (!model_.fitted() || handed_out_ >= kMaxRankedPicks) return waiting_.begin();
    for (auto candidate = waiting_.begin(); candidate != waiting_.end(); ++candidate) {
      if (MustEvaluate(*candidate)) return candidate;
      candidate->outcome = model_.Predict(candidate->point);
    }
    return std::ranges::min_element(waiting_, RanksBefore, &Candidate::outcome);
  }

  bool MayAnswerFromModel() const {
    const double least = std::max(in_flight_.size() / kGenerationsAhead,
                                  kLeastEvaluatedShare * inner().GenerationSize());
    return model_.trusted() && handed_out_ > least &&
           std::ranges::none_of(waiting_, [&](const auto& next) { return MustEvaluate(next); });
  }

  // Gives `inner` the results of the whole generation. True and predicted values would not rank
  // fairly together, so every point with the best result's discrete levels gets a prediction. The
  // predictions are shifted to agree with the best evaluated point, since `inner` also compares
  // values across generations.
  void AnswerFromModel() {
    std::vector<Candidate> generation = std::exchange(waiting_, {});
    for (auto& [ticket, flight] : in_flight_) {
      if (flight.answered || flight.point.empty() || !model_.HasBestLevels(flight.point)) continue;
      flight.answered = true;
      generation.push_back(flight);
    }
    double half_shift = 0;
    Outcome best = Outcome::Failure();
    for (Candidate& candidate : std::exchange(evaluated_, {})) {
      if (model_.HasBestLevels(candidate.point) && RanksBefore(candidate.outcome, best)) {
        best = candidate.outcome;
        half_shift = best.value / 2 - model_.Predict(candidate.point).value / 2;
      }
      generation.push_back(std::move(candidate));
    }
    for (Candidate& candidate : generation) {
      if (candidate.outcome.failed || !model_.HasBestLevels(candidate.point)) continue;
      candidate.outcome = model_.Predict(candidate.point);
      double& value = candidate.outcome.value;
      value = std::clamp(2 * (value / 2 + half_shift), -DBL_MAX, DBL_MAX);
    }
    Answer(std::move(generation));
  }

  // Gives `inner` the candidates' outcomes in a fixed order. The model's optimum goes first, so
  // that it joins the generation.
  void Answer(std::vector<Candidate> candidates) {
    std::ranges::sort(candidates, {}, [](const Candidate& candidate) {
      return std::tie(candidate.inner_ticket, candidate.point);
    });
    for (const Candidate& candidate : candidates) {
      if (candidate.drawn()) {
        inner().Observe(candidate.inner_ticket, candidate.point, candidate.outcome);
      } else {
        inner().Import(candidate.point, candidate.outcome);
      }
    }
    handed_out_ = 0;
    results_used_ = results_;
  }

  OutcomeModel model_;
  OptimumSchedule optimum_schedule_;
  Ticket last_inner_ticket_ = kNoTicket;
  std::vector<Candidate> waiting_;  // Drawn, and not yet handed out.
  absl::flat_hash_map<Ticket, Candidate> in_flight_;
  std::vector<Candidate> evaluated_;  // With a true result that `inner` has not yet got.
  int64_t handed_out_ = 0;            // Since `inner` was last answered.
  int64_t results_ = 0;

  int64_t results_used_ = 0;
};

}  // namespace

bool SuitsSurrogate(const Space& space) {
  const ModelCoordinates coordinates(space, ModelCoordinates::Indicators::kAllButAnchors);
  return !CheckBoolean(space).ok() && coordinates.dimension() <= kMaxModelDimension;
}

std::unique_ptr<Optimizer> WithSurrogate(std::unique_ptr<Optimizer> inner, const Space& space) {
  return std::make_unique<Surrogate>(std::move(inner), space);
}

}  // namespace natgrad
