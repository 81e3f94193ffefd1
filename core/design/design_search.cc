#include "core/design/design_search.h"

#include <deque>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "core/design/resumable_design.h"
#include "core/support/archive.h"
#include "core/support/random.h"
#include "core/support/stable_hash.h"

namespace natgrad {
namespace {

constexpr int kDefaultDesignPopulation = 100;

// A point that is withdrawn this often is given up, since it may be what stops its evaluators.
constexpr int kMaxDesignAttempts = 3;

class DesignSearch final : public Optimizer, public ResumableDesign {
 public:
  DesignSearch(std::string algorithm, std::unique_ptr<Design> design, const Problem& problem,
               int population)
      : algorithm_(std::move(algorithm)),
        design_(std::move(design)),
        population_(population),
        noisy_(problem.noisy),
        // A wrapper proposes the first guess, which takes its share of the budget.
        proposals_(problem.space.has_initial() ? 1 : 0) {}

  std::optional<Point> Propose(Ticket ticket) override {
    while (std::optional<Entry> entry = NextEntry()) {
      std::optional<Point> point = design_->At(entry->index);
      if (!point) continue;
      if (entry->attempts == 0) ++points_;
      // An import stands for only one point, which bounds this loop if the design repeats itself.
      if (!imported_.empty() && imported_.erase(StableHash(*point)) > 0) continue;
      ++entry->attempts;
      ++proposals_;
      flights_[ticket] = *entry;
      return point;
    }
    return std::nullopt;
  }

  void Observe(Ticket ticket, const Point& /*point*/, const Outcome& /*outcome*/) override {
    flights_.erase(ticket);
  }

  void Import(const Point& point, const Outcome& /*outcome*/) override {
    if (!noisy_) imported_.insert(StableHash(point));
  }

  void Withdraw(Ticket ticket) override {
    const auto flight = flights_.extract(ticket);
    if (flight && flight.mapped().attempts < kMaxDesignAttempts) {
      withdrawn_.push_back(flight.mapped());
    }
  }

  std::string HandOver(std::span<const uint64_t> settled) override {
    absl::flat_hash_map<uint64_t, int64_t> trials_at;
    for (const uint64_t hash : settled) ++trials_at[hash];
    std::deque<Entry> missing;
    for (int64_t index = 0; index < next_index_; ++index) {
      const std::optional<Point> point = design_->At(index);
      if (!point) continue;
      int64_t& trials = trials_at[StableHash(*point)];
      if (trials == 0) {
        missing.push_back({.index = index, .attempts = 1});
      } else if (noisy_) {
        --trials;  // A point that the design has twice needs two draws.
      }
    }
    return Archive::Save(next_index_, points_, missing, *design_);
  }

  // A design prepares nothing, so these bytes are from HandOver.
  void Adopt(std::string_view handed_over) override {
    Archive::Restore(handed_over, next_index_, points_, withdrawn_, *design_).IgnoreError();
    if (next_index_ > 0) proposals_ = 0;  // The first guess has had its turn.
  }

  void SetBudget(std::optional<int64_t> budget) override { budget_ = budget; }
  int GenerationSize() const override { return population_; }

  std::optional<Convergence> Converged() const override {
    if (!HasEnded() || !withdrawn_.empty() || !flights_.empty()) return std::nullopt;
    return Convergence{.message =
                           absl::StrCat("all ", points_, " points of the design have been tried")};
  }

  Distribution Describe() const override {
    return {.algorithm = algorithm_, .population = population_};
  }

  void Transfer(Archive& archive) override {
    archive(budget_, proposals_, next_index_, points_, flights_, withdrawn_, imported_, *design_);
  }

 private:
  // An index of the design, and how often its point has been proposed.
  struct Entry {
    void Transfer(Archive& archive) { archive(index, attempts); }

    int64_t index = 0;
    int attempts = 0;
  };

  bool HasEnded() const { return points_ >= design_->PointCount().value_or(INT64_MAX); }

  std::optional<Entry> NextEntry() {
    if (!withdrawn_.empty()) {
      const Entry entry = withdrawn_.front();
      withdrawn_.pop_front();
      return entry;
    }
    if (HasEnded()) return std::nullopt;
    Design::Progress progress{.next_index = next_index_, .points = points_};
    if (budget_ && *budget_ > proposals_) progress.budget_left = *budget_ - proposals_;
    design_->Plan(progress);
    return Entry{.index = next_index_++};
  }

  const std::string algorithm_;
  const std::unique_ptr<Design> design_;
  const int population_;
  const bool noisy_;

  std::optional<int64_t> budget_;
  int64_t proposals_;
  int64_t next_index_ = 0;
  int64_t points_ = 0;  // The indices before `next_index_` that had a point.
  absl::flat_hash_map<Ticket, Entry> flights_;
  std::deque<Entry> withdrawn_;
  absl::flat_hash_set<uint64_t> imported_;  // The hashes of points that the design has not met yet.
};

}  // namespace

int ReadDesignPopulation(OptionReader& options) {
  return options.WholeNumber("population", 1, kMaxPopulation).value_or(kDefaultDesignPopulation);
}

Point FinishedPoint(const Problem& problem, Point point, uint64_t seed) {
  if (!problem.allowed) {
    RoundToGrids(problem.grids, point);
    return point;
  }
  Random random(seed);
  return problem.allowed->Nearest(std::move(point), random);
}

std::unique_ptr<Optimizer> MakeDesignSearch(std::string algorithm, std::unique_ptr<Design> design,
                                            const Problem& problem, OptionReader& options) {
  return std::make_unique<DesignSearch>(std::move(algorithm), std::move(design), problem,
                                        ReadDesignPopulation(options));
}

}  // namespace natgrad
