#include "core/support/stable_hash.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace natgrad {

uint64_t StableHash(std::string_view bytes) {
  uint64_t hash = bytes.size();
  for (size_t start = 0; start < bytes.size(); start += sizeof(uint64_t)) {
    uint64_t word = 0;
    std::memcpy(&word, &bytes[start], std::min(sizeof word, bytes.size() - start));
    hash = CombineHash(hash, word);
  }
  return hash;
}

uint64_t StableHash(std::span<const double> numbers) {
  uint64_t hash = numbers.size();
  for (const double number : numbers) {
    hash = CombineHash(hash, std::bit_cast<uint64_t>(number + 0.0));
  }
  return hash;
}

}  // namespace natgrad
