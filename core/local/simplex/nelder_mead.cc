#include "core/local/simplex/nelder_mead.h"

#include <algorithm>
#include <utility>

#include "base/status_macros.h"
#include "core/local/simplex/lookahead.h"
#include "core/space/search_coordinates.h"
#include "core/wrappers/restarts.h"

namespace natgrad {
namespace {

// These constants are heuristics with no recorded tuning.
//
// As shares of the first simplex's size: a simplex below the first has collapsed, and two points
// within the second are the same.
constexpr double kCollapsedSize = 1e-12;
constexpr double kSamePlace = 1e-6;

// A simplex has stalled after this many results for each vertex without a new best one.
constexpr int64_t kStallResultsPerVertex = 100;
// A simplex above this share of the first size has not shrunk.
constexpr double kUnshrunkSize = 0.99;
// In a larger simplex, squared distances would soon overflow.
constexpr double kRunawaySize = 1e100;

// How often a run doubles a simplex whose vertices all tie.
constexpr int kMaxWidenings = 10;

// On some manifolds the logarithmic map is only approximate far away, so the coordinates are
// recentered on an imported point in this many steps.
constexpr int kRecenteringSteps = 12;

struct SimplexSettings {
  double step_size = 1;
  bool adaptive = true;
  int population = 1;
};

// Limits the moves in flight to 48 MB. That is 4,000 workers in 500 dimensions, and further workers
// wait.
constexpr int kMaxMovingCoordinates = 2'000'000;

class SimplexRun final : public Optimizer {
 public:
  SimplexRun(const Space& space, const SimplexSettings& settings, bool first, uint64_t seed)
      : settings_(settings),
        curved_(!space.manifolds().empty()),
        coordinates_(space),
        random_(seed),
        simplex_(coordinates_.dimension(),
                 SimplexCoefficients::For(settings.adaptive ? coordinates_.dimension() : 2)),
        lookahead_(coordinates_.dimension()),
        corner_(coordinates_.start()),
        awaits_guess_(first && space.has_initial()) {
    if (!first) corner_ = coordinates_.ToPosition(space.Sample(random_), corner_);
    simplex_.Rebuild(corner_, settings_.step_size, random_);
    if (!awaits_guess_) simplex_.AddUnevaluated(corner_);
  }

  std::optional<Point> Propose(Ticket ticket) override {
    if (converged_ || simplex_.in_flight() >= kMaxMovingCoordinates / coordinates_.dimension()) {
      return std::nullopt;
    }
    FollowImports();
    coordinates_.Recenter(simplex_.center());
    return coordinates_.ToPoint(lookahead_.Propose(ticket, simplex_, random_));
  }

  void Observe(Ticket ticket, const Point& point, const Outcome& told) override {
    if (converged_) return;
    const Outcome outcome = told.ForRanking();
    NoteResult(outcome);
    if (lookahead_.Observe(ticket, outcome, simplex_)) return CheckProgress();
    // The point was proposed for an earlier simplex.
    KeepAsImport(point, outcome);
  }

  void Import(const Point& point, const Outcome& told) override {
    if (converged_) return;
    const Outcome outcome = told.ForRanking();
    NoteResult(outcome);
    KeepAsImport(point, outcome);
  }

  void Withdraw(Ticket ticket) override { lookahead_.Observe(ticket, std::nullopt, simplex_); }
  int GenerationSize() const override { return std::max(settings_.population, simplex_.waiting()); }

  std::optional<Convergence> Converged() const override {
    if (!converged_) return std::nullopt;
    return Convergence{.message = RanAway() ? "the simplex has reached the limits of floating point"
                                            : "a new simplex found nothing better"};
  }

  Distribution Describe() const override {
    return {.algorithm = "nelder-mead",
            .updates = simplex_.moves(),
            .results_used = results_,
            .population = simplex_.vertices(),
            .center = coordinates_.ToPoint(simplex_.center())};
  }

  void Transfer(Archive& archive) override {
    archive(coordinates_, random_, simplex_, lookahead_, corner_, imports_, awaits_guess_,
            converged_, widenings_, results_, last_progress_);
    if (curved_) archive(best_import_);
  }

 private:
  bool IsNewBest(const Outcome& outcome) const {
    return simplex_.best() == nullptr || RanksBefore(outcome, simplex_.best()->outcome);
  }

  void NoteResult(const Outcome& outcome) {
    ++results_;
    if (IsNewBest(outcome)) last_progress_ = results_;
  }

  void KeepAsImport(const Point& point, const Outcome& outcome) {
    Vertex vertex{coordinates_.ToPosition(point, simplex_.center()), outcome};
    // The user's first guess is proposed by a wrapper (first_guess.h). Its result is the first
    // simplex's corner.
    if (std::exchange(awaits_guess_, false)) return simplex_.AddEvaluated(std::move(vertex));
    const auto place = std::ranges::upper_bound(imports_, outcome, RanksBefore, &Vertex::outcome);
    if (curved_ && place == imports_.begin()) best_import_ = point;
    imports_.insert(place, std::move(vertex));
    if (std::ssize(imports_) > coordinates_.dimension() + 2) imports_.pop_back();
  }

  bool RanAway() const { return !(simplex_.size() < kRunawaySize); }

  void RebuildAt(Vertex corner, double length) {
    corner_ = corner.position;
    simplex_.Rebuild(corner_, length, random_);
    simplex_.AddEvaluated(std::move(corner));
    lookahead_.Forget();
    last_progress_ = results_;
  }

  // Rebuilds the simplex if an import is the new best point. The best imports need not span the
  // space, so they only set the simplex's place and size.
  void FollowImports() {
    std::vector<Vertex> imports = std::exchange(imports_, {});
    if (imports.empty() || !IsNewBest(imports.front().outcome)) return;
    const bool many = std::ssize(imports) > coordinates_.dimension() + 1;
    const double distance = geometry::Distance(imports.front().position,
                                               many ? imports.back().position : simplex_.center());
    const double length = many && distance > 0 ? distance : std::max(distance, simplex_.size());
    if (curved_) RecenterOn(best_import_, imports.front().position);
    RebuildAt(std::move(imports.front()), std::min(length, settings_.step_size));
  }

  void RecenterOn(const Point& point, geometry::Position& position) {
    for (int step = 0; step < kRecenteringSteps; ++step) {
      coordinates_.Recenter(position);
      position = coordinates_.ToPosition(point, position);
    }
  }

  void CheckProgress() {
    const double size = simplex_.size() / settings_.step_size;
    converged_ = RanAway();
    const bool stalled = results_ - last_progress_ >
                         kStallResultsPerVertex * (simplex_.vertices() + lookahead_.guesses());
    const bool flat = simplex_.Flat();
    if (converged_ || simplex_.best() == nullptr || !(flat || stalled || size < kCollapsedSize)) {
      return;
    }
    if (geometry::Distance(corner_, simplex_.center()) > kSamePlace * settings_.step_size) {
      RebuildAt(*simplex_.best(), settings_.step_size);
    } else if (flat && size > kUnshrunkSize && widenings_ < kMaxWidenings) {
      RebuildAt(*simplex_.best(), settings_.step_size * (2 << widenings_++));
    } else {
      converged_ = true;
    }
  }

  const SimplexSettings settings_;
  const bool curved_;
  SearchCoordinates coordinates_;
  Random random_;
  Simplex simplex_;
  Lookahead lookahead_;
  geometry::Position corner_;    // Where the simplex was last built.
  std::vector<Vertex> imports_;  // The best imports since the last proposal, best first.
  Point best_import_;            // The point of imports_.front(), in a space with manifolds.
  bool awaits_guess_;
  bool converged_ = false;
  int widenings_ = 0;
  int64_t results_ = 0;
  int64_t last_progress_ = 0;
};

// The same space with each choice made an ordinal. Its points are those of `space`.
absl::StatusOr<Space> WithOrderedChoices(const Space& space) {
  std::vector<Parameter> parameters = space.parameters();
  for (Parameter& parameter : parameters) {
    if (const Choice* choice = std::get_if<Choice>(&parameter.kind)) {
      parameter.kind = Ordinal{choice->options};
    }
  }
  return Space::Create(std::move(parameters));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Optimizer>> MakeNelderMead(const Problem& problem,
                                                          OptionReader& options) {
  NATGRAD_ASSIGN_OR_RETURN(const Space space, WithOrderedChoices(problem.space));
  const SimplexSettings settings{
      .step_size = options.Number("step_size", 1e-12, 1e6).value_or(1),
      .adaptive = options.Flag("adaptive").value_or(true),
      .population = static_cast<int>(options.WholeNumber("population", 1, 1000).value_or(1))};
  return WithRestarts(
      [space, settings](int restart, uint64_t seed) {
        return std::make_unique<SimplexRun>(space, settings, restart == 0, seed);
      },
      problem.seed, options);
}

}  // namespace natgrad
