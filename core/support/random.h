// Random numbers that can be saved, and that do not depend on the standard library in use.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <iterator>
#include <span>
#include <utility>

namespace natgrad {

// Blackman and Vigna's xoshiro256++. Every seed is as good as any other, zero included.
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

  // In [0, 1).
  double Uniform() { return Fraction(NextWord()); }

  // In [lower, upper].
  double Uniform(double lower, double upper);

  // In [0, count), without bias. `count` is positive.
  uint64_t Below(uint64_t count);

  // Mean 0, standard deviation 1.
  double Normal();

  // The same numbers as repeated calls of Normal.
  void FillNormal(std::span<double> numbers);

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

  static double Fraction(uint64_t word) { return static_cast<int64_t>(word >> 11U) * 0x1p-53; }

  double Normal(const Ziggurat& ziggurat);
  double NormalTail();

  std::array<uint64_t, 4> state_{};
};

}  // namespace natgrad
