// How far from the members of the front a step may go. It is the radius of a trust region around
// the whole front, which grows while steps keep their promise and shrinks while they do not.
#pragma once

#include <cstdint>

#include "core/local/planning/evidence.h"
#include "core/local/planning/front/known_front.h"

namespace natgrad {

class FrontReach {
 public:
  // In model coordinates, where a range is 4 long.
  double radius() const { return radius_; }

  // Judges the results that have come since the last call. `front` includes them.
  void TakeNewResults(const Evidence& evidence, const KnownFront& front);

  void Transfer(Archive& archive) { archive(radius_, last_serial_); }

 private:
  double radius_ = 1;
  int64_t last_serial_ = 0;
};

}  // namespace natgrad
