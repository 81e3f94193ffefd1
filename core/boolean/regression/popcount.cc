#include "core/boolean/regression/popcount.h"

#include <bit>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace natgrad {
namespace {

[[gnu::always_inline]] inline void CountByWord(std::span<const LaneWords> groups, int words,
                                               const uint64_t* planes, int plane_count,
                                               int32_t* counts) {
  for (size_t first = 0; first < groups.size(); first += words) {
    for (int lane = 0; lane < kLanes; ++lane) {
      int32_t count = 0;
      for (int word = 0; word < words; ++word) {
        for (int plane = 0; plane < plane_count; ++plane) {
          count +=
              std::popcount(groups[first + word].lanes[lane] ^ planes[word * plane_count + plane])
              << plane;
        }
      }
      *counts++ = count;
    }
  }
}

void CountPortably(std::span<const LaneWords> groups, int words, const uint64_t* planes,
                   int plane_count, int32_t* counts) {
  CountByWord(groups, words, planes, plane_count, counts);
}

#ifdef __x86_64__

[[gnu::target("popcnt")]] void CountWithPopcnt(std::span<const LaneWords> groups, int words,
                                               const uint64_t* planes, int plane_count,
                                               int32_t* counts) {
  CountByWord(groups, words, planes, plane_count, counts);
}

// The vector forms look up each nibble's count in a table of 16 bytes. A plane's table includes its
// weight; a byte's sum over four planes is at most 8 * 15.
constexpr uint64_t kLowNibbles = 0x0f0f0f0f0f0f0f0fU;

__m128i NibbleCounts(int plane) {
  return _mm_slli_epi16(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4), plane);
}

template <int kPlanes>
[[gnu::target("avx2")]] void CountPlanesWithAvx2(std::span<const LaneWords> groups, int words,
                                                 const uint64_t* planes, int32_t* counts) {
  const __m256i mask = _mm256_set1_epi64x(kLowNibbles);
  for (size_t first = 0; first < groups.size(); first += words) {
    for (int half = 0; half < kLanes; half += kLanes / 2) {
      __m256i sums = _mm256_setzero_si256();
      for (int word = 0; word < words; ++word) {
        const __m256i bits =
            _mm256_load_si256(reinterpret_cast<const __m256i*>(&groups[first + word].lanes[half]));
        __m256i bytes = _mm256_setzero_si256();
#pragma GCC unroll 4
        for (int plane = 0; plane < kPlanes; ++plane) {
          const __m256i table = _mm256_broadcastsi128_si256(NibbleCounts(plane));
          const __m256i differing = bits ^ _mm256_set1_epi64x(planes[word * kPlanes + plane]);
          bytes += _mm256_shuffle_epi8(table, differing & mask) +
                   _mm256_shuffle_epi8(table, _mm256_srli_epi64(differing, 4) & mask);
        }
        sums += _mm256_sad_epu8(bytes, _mm256_setzero_si256());
      }
      for (int lane = 0; lane < kLanes / 2; ++lane) *counts++ = sums[lane];
    }
  }
}

template <int kPlanes>
[[gnu::target("avx512bw")]] void CountPlanesWithAvx512(std::span<const LaneWords> groups, int words,
                                                       const uint64_t* planes, int32_t* counts) {
  constexpr int kXorThenAnd = 0x28;  // The truth table of (a ^ b) & c.
  constexpr __mmask8 kAll = 0xff;    // GCC 12 warns falsely about the forms without a mask.
  const __m512i mask = _mm512_set1_epi64(kLowNibbles);
  for (size_t first = 0; first < groups.size(); first += words) {
    __m512i sums = _mm512_setzero_si512();
    for (int word = 0; word < words; ++word) {
      const __m512i low = _mm512_load_si512(&groups[first + word]);
      const __m512i high = _mm512_maskz_srli_epi64(kAll, low, 4);
      __m512i bytes = _mm512_setzero_si512();
#pragma GCC unroll 4
      for (int plane = 0; plane < kPlanes; ++plane) {
        const __m512i table = _mm512_maskz_broadcast_i32x4(0xffff, NibbleCounts(plane));
        const __m512i other = _mm512_set1_epi64(planes[word * kPlanes + plane]);
        const __m512i other_high = _mm512_maskz_srli_epi64(kAll, other, 4);
        bytes +=
            _mm512_shuffle_epi8(table, _mm512_ternarylogic_epi64(low, other, mask, kXorThenAnd)) +
            _mm512_shuffle_epi8(table,
                                _mm512_ternarylogic_epi64(high, other_high, mask, kXorThenAnd));
      }
      sums += _mm512_sad_epu8(bytes, _mm512_setzero_si512());
    }
    _mm512_mask_cvtepi64_storeu_epi32(counts, kAll, sums);
    counts += kLanes;
  }
}

void CountWithAvx2(std::span<const LaneWords> groups, int words, const uint64_t* planes,
                   int plane_count, int32_t* counts) {
  constexpr std::array kByPlanes = {CountPlanesWithAvx2<1>, CountPlanesWithAvx2<2>,
                                    CountPlanesWithAvx2<3>, CountPlanesWithAvx2<4>};
  kByPlanes[plane_count - 1](groups, words, planes, counts);
}

void CountWithAvx512(std::span<const LaneWords> groups, int words, const uint64_t* planes,
                     int plane_count, int32_t* counts) {
  constexpr std::array kByPlanes = {CountPlanesWithAvx512<1>, CountPlanesWithAvx512<2>,
                                    CountPlanesWithAvx512<3>, CountPlanesWithAvx512<4>};
  kByPlanes[plane_count - 1](groups, words, planes, counts);
}

#endif

std::vector<DifferenceCounter> SupportedCounters() {
  std::vector<DifferenceCounter> counters;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512bw")) counters.push_back(CountWithAvx512);
  if (__builtin_cpu_supports("avx2")) counters.push_back(CountWithAvx2);
  if (__builtin_cpu_supports("popcnt")) counters.push_back(CountWithPopcnt);
#endif
  counters.push_back(CountPortably);
  return counters;
}

}  // namespace

const std::vector<DifferenceCounter>& DifferenceCounters() {
  static const std::vector<DifferenceCounter> counters = SupportedCounters();
  return counters;
}

}  // namespace natgrad
