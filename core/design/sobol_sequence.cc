#include "core/design/sobol_sequence.h"

#include "core/support/stable_hash.h"

namespace natgrad {
namespace {

// The leading bits that are scrambled one by one. They tell the first 2^32 points apart, so one
// draw can scramble all the bits after them.
constexpr unsigned kNestedBits = 32;

// Flips each bit or not, as a hash of the bits before it decides.
uint64_t Scrambled(uint64_t bits, uint64_t key) {
  uint64_t flips = 0;
  uint64_t prefix = 1;  // The leading 1 tells prefixes of different lengths apart.
  for (unsigned depth = 0; depth < kNestedBits; ++depth) {
    const unsigned position = 63 - depth;
    flips |= (MixBits(key ^ prefix) >> 63U) << position;
    prefix = (prefix << 1U) | ((bits >> position) & 1U);
  }
  return bits ^ flips ^ (MixBits(key ^ prefix) >> kNestedBits);
}

}  // namespace

std::vector<double> SobolSequence::At(int64_t index) {
  // The engine leaves out the sequence's first point, the origin, which the strata need.
  if (index > 0) engine_.seed(index - 1);
  std::vector<double> point(engine_.dimension());
  for (size_t axis = 0; axis < point.size(); ++axis) {
    const uint64_t bits = Scrambled(index > 0 ? engine_() : 0, CombineHash(seed_, axis));
    point[axis] = (static_cast<double>(bits >> 12U) + 0.5) * 0x1p-52;
  }
  return point;
}

}  // namespace natgrad
