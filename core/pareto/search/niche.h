// The part of the front that one kernel works on, and the single value that the kernel minimizes.
//
// Inside the front, the value is the uncrowded hypervolume improvement of Toure, Hansen, Auger and
// Brockhoff (GECCO 2019), negated. A kernel's neighbours are reduced to the corner that they span,
// so the improvement is the volume between a result and that corner. A result that does not reach
// the corner gets its distance from that box instead. This takes linear time in the objectives, and
// stays the same from one generation to the next.
#pragma once

#include <cstdint>

#include "core/pareto/search/front_archive.h"

namespace natgrad::como {

// Where on the front a kernel is sent, in terms that stay valid while the front moves.
struct Aim {
  enum class Kind : uint8_t {
    kObjective,   // The least value of `objective`, which needs no scale.
    kEnd,         // The same, within the thresholds and with ties broken by the other objectives.
    kInterior,    // Where the diagonal line through `place` meets the front.
    kThresholds,  // The box of the thresholds, which no member has reached yet.
  };

  void Transfer(Archive& archive) { archive(kind, objective, place, width); }

  Kind kind = Kind::kObjective;
  int objective = 0;
  Values place = {};  // Scaled.
  double width = 0;   // How far the corner lies behind the front in each scaled objective.
};

class Niche {
 public:
  Niche() = default;
  // The niche for `aim` on the front as it is now. Only kObjective takes an empty archive.
  Niche(const Aim& aim, const FrontArchive& archive);

  // The value of a successful outcome. Smaller is better.
  double Value(const Outcome& outcome) const;

  // Returns the member of the archive that has the least value.
  int BestMember(const FrontArchive& archive) const;

  // Converts a difference of values to a length on another scale.
  double Length(double difference, const ObjectiveScale& scale) const;

  // Whether the front has moved so far that a kernel should change from this niche to `newer`.
  bool IsOutdatedBy(const Niche& newer) const;

  void Transfer(Archive& archive) { archive(aim_, scale_, corner_); }

 private:
  double EndValue(const Outcome& outcome) const;
  double BoxValue(const Outcome& outcome) const;

  Aim aim_;
  ObjectiveScale scale_;
  Values corner_;  // Scaled. For an end, the thresholds.
};

}  // namespace natgrad::como
