// Hashes that may be stored. Unlike absl::Hash, they are the same in every process and release.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace natgrad {

// The finalizer of SplitMix64, with its published constants: a bijection in which every input bit
// affects every output bit.
constexpr uint64_t MixBits(uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

// Mixes `word` into `hash`. The constant is SplitMix64's increment, 2^64 over the golden ratio.
constexpr uint64_t CombineHash(uint64_t hash, uint64_t word) {
  return MixBits((hash + 0x9e3779b97f4a7c15U) ^ MixBits(word));
}

uint64_t StableHash(std::string_view bytes);

// Zero and negative zero have the same hash.
uint64_t StableHash(std::span<const double> numbers);

}  // namespace natgrad
