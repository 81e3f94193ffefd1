// A wrapper that turns single runs of an algorithm into a sequence of restarts.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "core/optimizer.h"
#include "core/support/option_reader.h"

namespace natgrad {

// Makes run number `restart`, counted from 0. It is called again when a saved state is restored, so
// it must depend on nothing else that changes, and must own what it captures.
using RunFactory = std::function<std::unique_ptr<Optimizer>(int restart, uint64_t seed)>;

// Without a budget or a limit, the search ends after this many runs in a row without a gain. The
// value is a heuristic: more runs find more optima, and cost more after the best one is found.
inline constexpr int kMaxFruitlessRestarts = 3;

// Whether a run ends only by its own criteria, or also when a RunJudge says so.
enum class RunEnd : uint8_t { kConverged, kJudged };

// Replaces each run by the next as soon as it has ended. Late results of an ended run do not reach
// the new one.
//
// The option "restarts" limits the number of restarts. Without it, they go on as long as there is a
// budget, or else until kMaxFruitlessRestarts runs in a row have brought no gain.
std::unique_ptr<Optimizer> WithRestarts(RunFactory make_run, uint64_t seed, OptionReader& options,
                                        RunEnd end = RunEnd::kConverged);

}  // namespace natgrad
