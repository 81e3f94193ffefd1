// Decides from the curves of a session's trials which running ones are hopeless.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

namespace natgrad::stopping {

// What a running evaluation shows of its objective, which is minimized. The value may be NaN or
// infinite.
struct Measurement {
  double step = 0;
  double value = 0;
};

struct RefereeSettings {
  bool noisy = false;
  // Whether a trial may turn out to break a limit.
  bool limited = false;
};

// It remembers the curves of at most this many ended trials: the first, the best, and the newest.
inline constexpr int kMostRememberedCurves = 256;

// Its memory, and the cost of each call, grow with neither the history nor the length of a curve.
// It saves no state: a new one is given the stored curves again. Not safe for concurrent use.
class Referee {
 public:
  explicit Referee(RefereeSettings settings);
  Referee(Referee&& other) noexcept;
  Referee& operator=(Referee&& other) noexcept;
  ~Referee();

  // Extends a running trial's curve. Its steps must rise.
  void Measure(int64_t trial, Measurement measurement);

  // Each of these ends a trial's run. A trial that ran to its end need not have a curve. Forget is
  // for a failure, and for an attempt that gave no result.
  void NoteValue(int64_t trial, double value, bool feasible);
  void NoteStopped(int64_t trial);
  void Forget(int64_t trial);

  // Whether a running trial is so unlikely to win that the rest of its run is better saved.
  bool IsHopeless(int64_t trial) const;

  // Guesses the value that a running trial would have ended with, for the search to learn from if
  // it is stopped now. The guess is finite, and worse than the best feasible value. The trial need
  // not have a curve. Nothing if there is no ground for a guess.
  std::optional<double> GuessValue(int64_t trial) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace natgrad::stopping
