// The simulator of busy_slots.py: natgrad_sleeper LOG SEED X... sleeps a lognormal time, adds the
// start and the length of its sleep to LOG, and prints Rastrigin's function of X.
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numbers>
#include <random>
#include <thread>

namespace {

constexpr double kMeanSeconds = 0.2;
// The standard deviation of the time's logarithm.
constexpr double kSpread = 0.5;

}  // namespace

int main(int argc, char** argv) {
  using Seconds = std::chrono::duration<double>;
  if (argc < 3) return 2;
  std::mt19937_64 random(std::strtoull(argv[2], nullptr, 10));
  const double seconds =
      std::lognormal_distribution(std::log(kMeanSeconds) - kSpread * kSpread / 2, kSpread)(random);
  const Seconds start = std::chrono::steady_clock::now().time_since_epoch();
  std::this_thread::sleep_for(Seconds(seconds));

  double value = 0;
  for (int i = 3; i < argc; ++i) {
    const double x = std::strtod(argv[i], nullptr);
    value += x * x + 10 * (1 - std::cos(2 * std::numbers::pi * x));
  }
  std::printf("%.17g\n", value);
  std::FILE* log = std::fopen(argv[1], "a");
  if (log == nullptr) return 1;
  std::fprintf(log, "%.6f %.6f\n", start.count(), seconds);
  return std::fclose(log);
}
