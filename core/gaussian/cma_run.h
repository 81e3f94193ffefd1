// One run of CMA-ES over a space, from a start until it converges. See cma_es.h.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/gaussian/choice_probabilities.h"
#include "core/gaussian/cma_update.h"
#include "core/gaussian/gaussian.h"
#include "core/gaussian/stall_detector.h"
#include "core/optimizer.h"
#include "core/random.h"
#include "core/space/search_coordinates.h"

namespace natgrad {

// A result that arrives after more updates than this is left out.
inline constexpr int kMaxStaleness = 10;

struct CmaSettings {
  int population = 0;  // The least number of results in an update; at least 2.
  double step_size = 1;
  bool active = true;
  bool random_start = false;  // Instead of SearchCoordinates::start.
};

class CmaRun final : public Optimizer {
 public:
  CmaRun(const Space& space, const CmaSettings& settings, uint64_t seed);

  std::optional<Point> Propose(Ticket ticket) override;
  void Observe(Ticket ticket, const Point& point, const Outcome& outcome) override;
  void Withdraw(Ticket ticket) override;
  int GenerationSize() const override { return settings_.population; }
  std::optional<Convergence> Converged() const override { return convergence_; }
  Distribution Describe() const override;
  void Transfer(Archive& archive) override;

 private:
  struct Flight {
    void Transfer(Archive& archive) { archive(sample, updates, moves); }

    Sample sample;
    // The counts when it was drawn.
    int64_t updates = 0;
    int64_t moves = 0;
  };

  struct Import {
    void Transfer(Archive& archive) { archive(point, outcome); }

    Point point;
    Outcome outcome;
  };

  int Population() const;
  void Update();
  void Confine();
  std::optional<Convergence> CheckShape() const;

  void ObserveImport(const Point& point, const Outcome& outcome);
  Sample SampleAt(const Point& point) const;
  double ImportSpread() const;
  bool ImportsLeadElsewhere() const;
  void MoveToImports();
  void EnlistImports();

  SearchCoordinates coordinates_;
  CmaSettings settings_;
  Random random_;
  Gaussian gaussian_;
  CmaUpdate update_;
  ChoiceProbabilities choices_;
  StallDetector stall_;
  std::optional<Convergence> convergence_;

  absl::flat_hash_map<Ticket, Flight> flights_;
  int most_in_flight_ = 0;  // Since the last update, less those withdrawn.
  std::vector<ScoredSample> generation_;

  // Of the results since the last update that were not proposed here: the best, and the number.
  std::vector<Import> best_imports_;
  int64_t imports_ = 0;

  int64_t updates_ = 0;
  int64_t moves_ = 0;  // Changes of the Gaussian, by updates or imports.
  int64_t results_used_ = 0;
};

}  // namespace natgrad
