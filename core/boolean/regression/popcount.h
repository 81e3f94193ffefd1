// The inner loop of regression on bit-packed spins, in the widest form that the CPU runs.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace natgrad {

inline constexpr int kLanes = 8;
inline constexpr int kMaxPlanes = 4;

// The same word of eight columns.
struct alignas(64) LaneWords {
  std::array<uint64_t, kLanes> lanes = {};
};

// `groups` holds groups of eight columns, each `words` long. `planes` holds `plane_count` words for
// each of those words. For each column, writes the sum over planes p of 2^p popcount(column ^ p).
using DifferenceCounter = void (*)(std::span<const LaneWords> groups, int words,
                                   const uint64_t* planes, int plane_count, int32_t* counts);

// Those that this CPU can run, fastest first. All give the same counts.
const std::vector<DifferenceCounter>& DifferenceCounters();

}  // namespace natgrad
