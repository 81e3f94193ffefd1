// Minimizes Booth's function with the algorithms alone: no server and no storage.
#include <natgrad/core/registry.h>

#include <cmath>
#include <iostream>

namespace ng = natgrad;

double Booth(double x, double y) { return std::pow(x + 2 * y - 7, 2) + std::pow(2 * x + y - 5, 2); }

int main() {
  // value() throws the error, if there is one.
  const auto space =
      ng::Space::Create({{"x", ng::Real{-10, 10}}, {"y", ng::Real{-10, 10}}}).value();
  const auto optimizer = ng::MakeOptimizer("auto", {.space = space, .seed = 1}).value();
  constexpr int kEvaluations = 60;
  optimizer->SetBudget(kEvaluations);

  ng::Point best;
  double best_value = INFINITY;
  for (ng::Ticket ticket = 1; ticket <= kEvaluations; ++ticket) {
    const auto point = optimizer->Propose(ticket);
    if (!point) break;
    const double value = Booth((*point)[0], (*point)[1]);
    optimizer->Observe(ticket, *point, {.value = value});
    if (value < best_value) {
      best = *point;
      best_value = value;
    }
  }
  std::cout << "best " << best_value << " at x=" << best[0] << " y=" << best[1] << '\n';
}
