// Minimizes Booth's function with the C++ client.
#include <absl/time/clock.h>
#include <natgrad/base/status_macros.h>
#include <natgrad/client/client.h>
#include <natgrad/client/space.h>
#include <natgrad/client/trial.h>

#include <cmath>
#include <cstdlib>
#include <iostream>

namespace ng = natgrad::client;

double Booth(double x, double y) { return std::pow(x + 2 * y - 7, 2) + std::pow(2 * x + y - 5, 2); }

absl::Status Optimize(const std::string& address, const ng::ClientOptions& options) {
  const auto spec = ng::MakeSpec({ng::Real("x", -10, 10), ng::Real("y", -10, 10)});
  natgrad::v1::Budget budget;
  budget.set_max_evaluations(60);
  NATGRAD_ASSIGN_OR_RETURN(const auto client, ng::Client::Connect(address, options));
  NATGRAD_ASSIGN_OR_RETURN(const auto session, client.CreateSession("booth-cpp", spec, budget));

  while (!session.done()) {
    NATGRAD_ASSIGN_OR_RETURN(const auto answer, session.Ask(1));
    absl::SleepFor(ng::RetryDelay(answer));
    for (const auto& trial : answer.trials()) {
      NATGRAD_ASSIGN_OR_RETURN(const double x, ng::GetReal(trial, "x"));
      NATGRAD_ASSIGN_OR_RETURN(const double y, ng::GetReal(trial, "y"));
      NATGRAD_RETURN_IF_ERROR(session.Tell({ng::Success(trial, Booth(x, y))}).status());
    }
  }

  NATGRAD_ASSIGN_OR_RETURN(const auto state, session.Get());
  const auto& best = state.best_trial();
  std::cout << "best " << best.value() << " at x=" << best.params().at("x").real()
            << " y=" << best.params().at("y").real() << '\n';
  return absl::OkStatus();
}

int main() {
  const char* address = std::getenv("NATGRAD_SERVER");
  ng::ClientOptions options;
  if (const char* token = std::getenv("NATGRAD_TOKEN")) options.token = token;
  const absl::Status status = Optimize(address ? address : "127.0.0.1:7070", options);
  if (!status.ok()) std::cerr << status << '\n';
  return status.ok() ? 0 : 1;
}
