// Decides when a search without a budget has stopped improving its front.
#pragma once

#include <cstdint>
#include <vector>

#include "core/pareto/search/front_archive.h"

namespace natgrad::como {

// Compares the front at the end of each period of results with that at its beginning.
class FrontProgress {
 public:
  FrontProgress(int dimension, bool noisy);

  // Call this for each result of the search's own, after the archive has been offered it.
  void Observe(const Outcome& outcome, const FrontArchive& archive);

  // Whether the last period has brought next to nothing.
  bool stalled() const { return stalled_; }

  void Transfer(Archive& archive) {
    archive(results_, period_end_, earlier_front_, violation_, earlier_violation_, stalled_);
  }

 private:
  double Advance(const FrontArchive& archive) const;

  int64_t least_period_;
  double least_advance_;
  int64_t results_ = 0;
  int64_t period_end_;
  std::vector<Values> earlier_front_;
  // The least violation so far, and at the beginning of the period.
  double violation_ = kInfinity;
  double earlier_violation_ = kInfinity;
  bool stalled_ = false;
};

}  // namespace natgrad::como
