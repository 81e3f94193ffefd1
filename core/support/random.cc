#include "core/support/random.h"

#include <algorithm>
#include <cmath>

#include "core/support/stable_hash.h"

namespace natgrad {
namespace {

// The ziggurat of Marsaglia and Tsang, "The Ziggurat Method for Generating Random Variables"
// (2000). For 256 layers, the other two constants are the paper's r and v.
constexpr int kLayers = 256;
constexpr double kTailStart = 3.6541528853610088;
constexpr double kLayerArea = 0.004928673233974655;

double Bell(double x) { return std::exp(-0.5 * x * x); }

}  // namespace

// Covers half of the bell curve with layers of equal area. Layer i is width[i] wide, and lies
// between height[i] and height[i + 1]. The lowest layer includes the tail.
struct Random::Ziggurat {
  static const Ziggurat& Get() {
    static const Ziggurat ziggurat;
    return ziggurat;
  }

  Ziggurat() {
    width[0] = kLayerArea / Bell(kTailStart);
    for (int layer = 1; layer < kLayers; ++layer) {
      height[layer] = height[layer - 1] + kLayerArea / width[layer - 1];
      width[layer] = std::sqrt(-2 * std::log(height[layer]));
    }
    height[kLayers] = 1;
  }

  std::array<double, kLayers + 1> width{};
  std::array<double, kLayers + 1> height{};
};

// Expands the seed with SplitMix64, as the generator's authors recommend.
Random::Random(uint64_t seed) {
  for (uint64_t& word : state_) {
    seed += 0x9e3779b97f4a7c15U;
    word = MixBits(seed);
  }
}

double Random::Uniform(double lower, double upper) { return std::lerp(lower, upper, Uniform()); }

uint64_t Random::Below(uint64_t count) {
  const uint64_t mask = UINT64_MAX >> std::countl_zero((count - 1) | 1U);
  while (true) {
    if (const uint64_t draw = NextWord() & mask; draw < count) return draw;
  }
}

inline double Random::Normal(const Ziggurat& ziggurat) {
  while (true) {
    // The low 8 bits choose the layer, and the high 53 a signed position in it.
    const uint64_t word = NextWord();
    const size_t layer = word % kLayers;
    const double x = (2 * Fraction(word) - 1) * ziggurat.width[layer];
    if (std::abs(x) < ziggurat.width[layer + 1]) [[likely]] {
      return x;
    }
    if (layer == 0) return std::copysign(NormalTail(), x);
    if (Uniform(ziggurat.height[layer], ziggurat.height[layer + 1]) < Bell(x)) return x;
  }
}

double Random::Normal() { return Normal(Ziggurat::Get()); }

void Random::FillNormal(std::span<double> numbers) {
  const Ziggurat& ziggurat = Ziggurat::Get();
  for (auto next = numbers.begin(); next != numbers.end();) {
    // The fast path, on a copy of the state that the compiler can keep in registers. A draw that
    // needs the slow path is not consumed, and Normal makes it again.
    Random copy = *this;
    for (; next != numbers.end(); ++next) {
      Random advanced = copy;
      const uint64_t word = advanced.NextWord();
      const size_t layer = word % kLayers;
      *next = (2 * Fraction(word) - 1) * ziggurat.width[layer];
      if (std::abs(*next) >= ziggurat.width[layer + 1]) break;
      copy = advanced;
    }
    *this = copy;
    if (next != numbers.end()) *next++ = Normal(ziggurat);
  }
}

// Marsaglia's rejection method for the normal distribution beyond kTailStart.
double Random::NormalTail() {
  while (true) {
    const double excess = -std::log1p(-Uniform()) / kTailStart;
    if (-2 * std::log1p(-Uniform()) > excess * excess) return kTailStart + excess;
  }
}

}  // namespace natgrad
