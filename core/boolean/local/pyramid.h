// P3, from Goldman and Punch, "Parameter-less Population Pyramid" (GECCO 2014), changed so that
// several points ("climbers") can move through the pyramid in parallel.
//
// A climber flips single spins until it is at a local optimum, and joins the lowest level. At each
// level it then copies each group of the level's linkage tree from another member, the "donor", and
// keeps the changes that do no harm. If it has gained, it joins the next level.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "core/boolean/local/flip_order.h"
#include "core/boolean/local/linkage_tree.h"
#include "core/boolean/local/walker.h"
#include "core/boolean/spin_search.h"
#include "core/support/random.h"

namespace natgrad {

class Pyramid {
 public:
  explicit Pyramid(uint64_t seed) : random_(seed) {}

  // Whether another climber may start.
  bool has_room() const;
  void StartClimber(const Solution& start);
  // Adds a good point to the lowest level, where climbers can copy from it.
  void AddDonor(const SpinVector& spins) { Join(0, spins); }

  // Nothing if no climber can use another worker.
  std::optional<SpinVector> Propose(Ticket ticket);
  // Whether the ticket was the pyramid's.
  bool Observe(Ticket ticket, const Solution& result);
  void Withdraw(Ticket ticket);

  int64_t local_optima() const { return local_optima_; }
  // The best outcome from which every single flip has been tried.
  const Outcome& best_local_optimum() const { return best_local_optimum_; }

  void Transfer(Archive& archive) {
    archive(random_, levels_, members_, climbers_, local_optima_, best_local_optimum_);
  }

 private:
  struct Climber {
    void Transfer(Archive& archive) { archive(walker, flips, level, tree, next_group, on_arrival); }

    Walker walker;
    FlipOrder flips;
    int level = -1;  // -1 while the climber flips single spins.
    LinkageTree tree;
    int next_group = 0;
    Outcome on_arrival;  // The climber's outcome when it reached its level.
  };

  std::optional<SpinVector> Advance(Climber& climber, Ticket ticket);
  std::optional<SpinVector> ProposeFlip(Climber& climber, Ticket ticket);
  std::optional<SpinVector> ProposeMixing(Climber& climber, Ticket ticket);
  void Ascend(Climber& climber);
  void Join(int level, const SpinVector& spins);

  Random random_;
  std::vector<std::vector<SpinVector>> levels_;
  absl::flat_hash_set<uint64_t> members_;  // The hashes of the points of all levels.
  std::vector<Climber> climbers_;
  int64_t local_optima_ = 0;
  Outcome best_local_optimum_ = Outcome::Failure();
};

}  // namespace natgrad
