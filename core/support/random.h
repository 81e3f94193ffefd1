// The random number generator of all algorithms. Its state can be saved, and unlike the
// distributions of <random>, its algorithms do not differ between standard libraries.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <iterator>
#include <span>
#include <utility>

namespace natgrad {

// xoshiro256++, from Blackman and Vigna, "Scrambled Linear Pseudorandom Number Generators" (2021),
// which gives the shifts and rotations below. Every seed is equally good, including zero.
class Random {
 public:
  explicit Random(uint64_t seed);

  uint64_t NextWord() {
    const uint64_t word = std::rotl(state_[0] + state_[3], 23) + state_[0];
    const uint64_t shifted = state_[1] << 17U;
    state_[2] ^= state_[0];
    state_[3] ^= state_[1];
    state_[1] ^= state_[2];
    state_[0] ^= state_[3];
    state_[2] ^= shifted;
    state_[3] = std::rotl(state_[3], 45);
    return word;
  }

  // Uniform in [0, 1).
  double Uniform() { return Fraction(NextWord()); }

  // Uniform in [lower, upper].
  double Uniform(double lower, double upper);

  // A uniform integer in [0, count), without modulo bias. `count` must be positive.
  uint64_t Below(uint64_t count);

  // A standard normal number.
  double Normal();

  // Gives the same numbers as repeated calls of Normal, but faster.
  void FillNormal(std::span<double> numbers);

  // The Fisher-Yates shuffle.
  template <typename Sequence>
  void Shuffle(Sequence& sequence) {
    for (size_t left = std::size(sequence); left > 1; --left) {
      std::swap(sequence[left - 1], sequence[Below(left)]);
    }
  }

  template <typename Archive>
  void Transfer(Archive& archive) {
    archive(state_);
  }

 private:
  struct Ziggurat;

  // The high 53 bits of `word`, as a number in [0, 1).
  static double Fraction(uint64_t word) { return static_cast<int64_t>(word >> 11U) * 0x1p-53; }

  double Normal(const Ziggurat& ziggurat);
  double NormalTail();

  std::array<uint64_t, 4> state_{};
};

}  // namespace natgrad
