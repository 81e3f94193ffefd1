// Which spin to flip next. Spins take turns in a random order, and one whose flips keep doing harm
// sits out more and more rounds, since a few moves elsewhere seldom change that.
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

  // A spin that has not been given for this `position`, a number that only rises. Nothing if all
  // have been.
  std::optional<int> Next(int64_t position);

  // Takes the spin as given for the position.
  void Exclude(int spin, int64_t position);

  void Record(int spin, bool harmful);

  void Transfer(Archive& archive) { archive(order_, turns_, next_, round_, position_, given_); }

 private:
  struct Turn {
    void Transfer(Archive& archive) { archive(position, round, rest); }

    int64_t position = -1;  // The last for which the spin was given.
    int64_t round = 0;      // The first in which it is due.
    int rest = 0;
  };

  std::vector<int> order_;
  std::vector<Turn> turns_;
  int next_ = 0;
  int64_t round_ = 0;
  int64_t position_ = -1;
  int given_ = 0;  // For position_.
};

}  // namespace natgrad
