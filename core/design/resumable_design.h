// Lets a design go on in an optimizer that is made anew, as it is after a retraction.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace natgrad {

class ResumableDesign {
 public:
  virtual ~ResumableDesign() = default;

  // Returns bytes for the Adopt of a new optimizer of the same problem and seed. That one keeps
  // this design's size and position, and first proposes again the earlier points that are not
  // settled. `settled` has the StableHash of a point once for each trial that stands for it.
  virtual std::string HandOver(std::span<const uint64_t> settled) = 0;
};

}  // namespace natgrad
