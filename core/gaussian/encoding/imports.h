// Results that a run did not propose. They come in any number and order and from anywhere, so they
// make no generations of their own: a long list of poor ones would drag the search about. Only the
// best are kept, to join the next generation or to move the run to them.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <vector>

#include "core/gaussian/encoding/encoding.h"

namespace natgrad {

class Imports {
 public:
  // The run's first population and step size.
  Imports(int population, double step_size) : population_(population), step_size_(step_size) {}

  // Returns whether the imports now deserve a call of LeadElsewhere.
  bool Add(const Point& point, const Outcome& outcome);

  // Whether the best import beats `run_best`, and more is to be gained than the run has learned:
  // it has not begun, the imports have closed in much further, or they are out of its reach.
  bool LeadElsewhere(const Outcome& run_best, bool begun, const Encoding& encoding,
                     const Strategy& strategy) const;

  // A new strategy at the best import, as wide as the next best ones lie around it.
  std::unique_ptr<Strategy> StartAtBest(const StrategyFactory& make_strategy,
                                        Encoding& encoding) const;

  // Moves the imports into a ranked generation if they beat its median, and returns how many have
  // come since the last call.
  int64_t Enlist(std::vector<ScoredSample>& ranked, const Encoding& encoding,
                 const Strategy& strategy);

  void Transfer(Archive& archive) { archive(best_, count_); }

 private:
  struct Import {
    void Transfer(Archive& archive) { archive(point, outcome); }

    Point point;
    Outcome outcome;
  };

  double Spread(const Encoding& encoding, const Eigen::VectorXd& center) const;

  int population_;
  double step_size_;
  std::vector<Import> best_;
  int64_t count_ = 0;
};

}  // namespace natgrad
