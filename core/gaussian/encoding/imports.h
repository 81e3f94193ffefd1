// Warm starts: how a run uses results that it did not propose, such as those of an earlier study.
//
// Imported results come in any number and order, and from anywhere in the space. They form no
// generations of their own, since a long list of poor ones would drag the distribution about. Only
// the best are kept. They either join the next generation as injected samples, or make the run
// start again at the best of them.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/gaussian/encoding/encoding.h"

namespace natgrad {

// The best results imported since the last update. The "leaders" are the best half-population of
// them.
class Imports {
 public:
  // `population` and `step_size` are those with which the run starts.
  Imports(int dimension, int population, double step_size, bool noisy);

  void Add(const Point& point, const Outcome& outcome);

  // Whether at least a population of results has been imported, and the kept ones have changed
  // since the last call of MarkReviewed.
  bool needs_review() const { return needs_review_; }
  void MarkReviewed() { needs_review_ = false; }

  // Whether the run should start again at the best import. That import must beat `run_best`, and
  // the run must have little to lose: it has made no update yet (`begun` is false), or the leaders
  // lie much closer together than its samples, or its samples cannot reach the best import.
  bool ShouldMoveRun(const Outcome& run_best, bool begun, const Encoding& encoding,
                     const Strategy& strategy) const;

  // Returns a new strategy centered on the best import. Its shape is estimated from the best fifth
  // of the imports (shape_estimate.h), and its step size from the spread of the leaders. The
  // probabilities of the choices in `encoding` are also set from the best fifth.
  std::unique_ptr<Strategy> StartAtBest(const StrategyFactory& make_strategy,
                                        Encoding& encoding) const;

  // Records that the run has adopted the strategy from StartAtBest.
  void NoteStart() {
    starting_ = true;
    MarkReviewed();
  }

  // Adds the leaders that beat the median of a ranked generation to it, ranks it again, and forgets
  // all imports. Returns the number of results imported since the last call.
  int64_t JoinGeneration(std::vector<ScoredSample>& ranked, const Encoding& encoding,
                         const Strategy& strategy);

  // Called after each update. The "anchor" is the best import that the run started with. While no
  // sample is as good as the anchor, the distribution is too wide, so this moves the mean back to
  // the anchor, halves the deviations, and returns null. If many halvings do not help, the anchor
  // is already an optimum or its value is out of date. This then returns a wide strategy around the
  // anchor, which should replace the run's.
  std::unique_ptr<Strategy> ShrinkTowardsAnchor(const StrategyFactory& make_strategy,
                                                Encoding& encoding, Strategy& strategy);

  void Transfer(Archive& archive) {
    archive(best_, count_, needs_review_, starting_, anchor_, halvings_);
  }

 private:
  struct Import {
    void Transfer(Archive& archive) { archive(point, outcome); }

    Point point;
    Outcome outcome;
  };

  Eigen::MatrixXd Positions(int count, const Encoding& encoding, const Eigen::VectorXd& near) const;
  int LeaderCount() const;

  int population_;
  int capacity_;
  double step_size_;
  bool noisy_;

  std::vector<Import> best_;  // Best first, and at most `capacity_`.
  int64_t count_ = 0;         // The results imported since the last update, kept or not.
  bool needs_review_ = false;
  bool starting_ = true;  // Whether the next update is the first of the current strategy.
  std::optional<Import> anchor_;
  int halvings_ = 0;
};

}  // namespace natgrad
