// Results that a run did not propose. They come in any number and order and from anywhere, so they
// make no generations of their own: a long list of poor ones would drag the search about. Only the
// best are kept, to join the next generation or to move the run to them.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/gaussian/encoding/encoding.h"

namespace natgrad {

class Imports {
 public:
  // The run's first population and step size.
  Imports(int dimension, int population, double step_size, bool noisy);

  void Add(const Point& point, const Outcome& outcome);

  // Whether a population's worth has come, with a change among the best since Dismiss.
  bool has_news() const { return has_news_; }
  void Dismiss() { has_news_ = false; }

  // Whether the best import beats `run_best`, and more is to be gained than the run has learned:
  // it has not begun, the imports have closed in much further, or they are out of its reach.
  bool LeadElsewhere(const Outcome& run_best, bool begun, const Encoding& encoding,
                     const Strategy& strategy) const;

  // A new strategy at the best import, with the shape of the best fifth (shape_estimate.h), and as
  // wide as the next best few lie around it. The choices follow that fifth too.
  std::unique_ptr<Strategy> StartAtBest(const StrategyFactory& make_strategy,
                                        Encoding& encoding) const;

  // Says that the run now begins at StartAtBest.
  void NoteStart() {
    starting_ = true;
    Dismiss();
  }

  // Moves the imports into a ranked generation if they beat its median, and returns how many have
  // come since the last call.
  int64_t Enlist(std::vector<ScoredSample>& ranked, const Encoding& encoding,
                 const Strategy& strategy);

  // After each update. While no sample matches the best import that the run began with, the run
  // is too wide for it, and this goes back there with half the deviations. If 16 halvings do
  // not help, that import is an optimum already or its value is out of date: this returns a wide
  // strategy around it, to replace the run's.
  std::unique_ptr<Strategy> CloseIn(const StrategyFactory& make_strategy, Encoding& encoding,
                                    Strategy& strategy);

  void Transfer(Archive& archive) {
    archive(best_, count_, has_news_, starting_, anchor_, halvings_);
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

  std::vector<Import> best_;
  int64_t count_ = 0;
  bool has_news_ = false;
  bool starting_ = true;
  std::optional<Import> anchor_;
  int halvings_ = 0;
};

}  // namespace natgrad
