// The inner loop of regression on bit-packed spins, in the widest form that the CPU runs.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace natgrad {

inline constexpr int kLanes = 8;
inline constexpr int kMaxPlanes = 4;

// One 64-bit word from each of eight columns, all for the same rows.
struct alignas(64) LaneWords {
  std::array<uint64_t, kLanes> lanes = {};
};

// Counts the bits in which each column differs from the bit planes of a vector (sign_matrix.h).
// `groups` holds groups of eight columns, each `words` long. `planes` holds `plane_count` words for
// each of those words. For each column, the function writes the sum over planes p of 2^p
// popcount(column ^ p).
using DifferenceCounter = void (*)(std::span<const LaneWords> groups, int words,
                                   const uint64_t* planes, int plane_count, int32_t* counts);

// The implementations that this CPU can run, fastest first. All give the same counts.
const std::vector<DifferenceCounter>& DifferenceCounters();

}  // namespace natgrad
