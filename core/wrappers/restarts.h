#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "core/optimizer.h"
#include "core/support/option_reader.h"

namespace natgrad {

// Makes run number `restart`, counted from 0. It is called again when a saved state is restored,
// so it depends on nothing else that changes, and it owns what it captures.
using RunFactory = std::function<std::unique_ptr<Optimizer>(int restart, uint64_t seed)>;

inline constexpr int kMaxFruitlessRestarts = 3;

// Who may end a run: only the run itself, or also a RunJudge.
enum class RunEnd : uint8_t { kConverged, kJudged };

// Replaces a run by the next one as soon as it has converged. Late results of an ended run do not
// reach the new one.
//
// The option "restarts" says how often. Without it, restarts go on while there is a budget, or else
// until kMaxFruitlessRestarts in a row have brought no real gain.
std::unique_ptr<Optimizer> WithRestarts(RunFactory make_run, uint64_t seed, OptionReader& options,
                                        RunEnd end = RunEnd::kConverged);

}  // namespace natgrad
