// Decides which spin a hill climber flips next. Spins take turns in a random order. One whose flips
// keep doing harm is skipped for more and more rounds, since a few moves elsewhere seldom change
// that.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/support/archive.h"
#include "core/support/random.h"

namespace natgrad {

class FlipOrder {
 public:
  FlipOrder() = default;
  FlipOrder(int spins, Random& random);

  // Returns a spin that has not been tried from this `position`, or nothing if all have been. The
  // position is a number that rises with each move of the climber.
  std::optional<int> Next(int64_t position);

  // Counts the spin as tried from this position.
  void Exclude(int spin, int64_t position);

  void Record(int spin, bool harmful);

  void Transfer(Archive& archive) { archive(order_, records_, next_, round_, position_, tried_); }

 private:
  struct SpinRecord {
    void Transfer(Archive& archive) { archive(position, round, skipped_rounds); }

    int64_t position = -1;   // The last position from which the spin was tried.
    int64_t round = 0;       // The first round in which it is due again.
    int skipped_rounds = 0;  // The rounds that it skips after its last flip.
  };

  std::vector<int> order_;
  std::vector<SpinRecord> records_;
  int next_ = 0;
  int64_t round_ = 0;
  int64_t position_ = -1;
  int tried_ = 0;  // The number of spins that have been tried from position_.
};

}  // namespace natgrad
