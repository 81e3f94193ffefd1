// libFuzzer's entry, for the target that NATGRAD_FUZZ names. One program links them all.
#include <cstdint>
#include <cstdlib>

#include "tests/fuzz/targets/targets.h"

namespace {

const natgrad::fuzz::Target& ChosenTarget() {
  const char* name = std::getenv("NATGRAD_FUZZ");
  for (const natgrad::fuzz::Target& target : natgrad::fuzz::kTargets) {
    if (name != nullptr && target.name == name) return target;
  }
  throw std::invalid_argument("NATGRAD_FUZZ must name a folder of tests/fuzz/seeds");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const natgrad::fuzz::Target& target = ChosenTarget();
  target.run({data, data + size}).IgnoreError();
  return 0;
}
