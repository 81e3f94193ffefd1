#include "core/support/batcher.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/support/archive.h"

namespace natgrad {

bool Batcher::Add(Ticket ticket, const Outcome& outcome) {
  in_flight_.erase(ticket);
  if (!Import(outcome)) return false;
  ++own_results_;
  return true;
}

bool Batcher::Import(const Outcome& outcome) {
  if (size() >= rules_.max_size) return false;
  outcomes_.push_back(outcome.ForRanking());
  return true;
}

bool Batcher::ready() const {
  return size() >= std::clamp<int64_t>(std::ssize(in_flight_), rules_.population, rules_.max_size);
}

std::vector<Outcome> Batcher::Close() {
  TrackProgress();
  ++batches_;
  results_ += size();
  own_results_ = 0;
  return std::exchange(outcomes_, {});
}

// A better median counts as a gain too, since one lucky early result would otherwise hide real
// progress. Imported results do not count towards a stall.
void Batcher::TrackProgress() {
  std::vector<Outcome> sorted = outcomes_;
  std::ranges::sort(sorted, RanksBefore);
  const Outcome& median = sorted[sorted.size() / 2];
  if (RanksBefore(sorted.front(), best_) || RanksBefore(median, best_median_)) {
    best_ = std::min(best_, sorted.front(), RanksBefore);
    best_median_ = std::min(best_median_, median, RanksBefore);
    stalled_batches_ = 0;
    stalled_results_ = 0;
  } else if (own_results_ > 0) {
    ++stalled_batches_;
    stalled_results_ += own_results_;
  }
}

std::optional<Convergence> Batcher::Converged() const {
  if (stalled_batches_ < rules_.stall_batches || stalled_results_ < rules_.stall_results) {
    return std::nullopt;
  }
  return Convergence{.message = absl::StrCat(stalled_batches_, " updates brought no gain")};
}

Distribution Batcher::Describe(std::string algorithm) const {
  return {.algorithm = std::move(algorithm),
          .updates = batches_,
          .results_used = results_,
          .population = rules_.population};
}

void Batcher::Transfer(Archive& archive) {
  archive(in_flight_, outcomes_, own_results_, best_, best_median_, stalled_batches_,
          stalled_results_, batches_, results_);
}

}  // namespace natgrad
