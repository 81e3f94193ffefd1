// A C interface over MakeOptimizer, so that benchmarks drive the optimizers in process, beside
// their peers in Python. bridge.py is its only caller, and passes arrays of the right length.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/status_macros.h"
#include "core/incumbent/incumbent.h"
#include "core/registry.h"
#include "core/support/archive.h"

namespace natgrad {
namespace {

struct Bridge {
  void AddParameter(ParameterKind kind, std::vector<double> initial = {}) {
    parameters.push_back({.name = "p" + std::to_string(parameters.size()),
                          .kind = std::move(kind),
                          .initial = std::move(initial)});
  }

  absl::Status Start(const std::string& algorithm) {
    NATGRAD_ASSIGN_OR_RETURN(problem.space, Space::Create(parameters, formulas));
    NATGRAD_ASSIGN_OR_RETURN(optimizer, MakeOptimizer(algorithm, problem));
    return absl::OkStatus();
  }

  std::vector<Parameter> parameters;
  SpaceFormulas formulas;
  Problem problem;
  std::unique_ptr<Optimizer> optimizer;
  Incumbent incumbent{/*noisy=*/true};
  Ticket last_ticket = kNoTicket;
  std::string error;
};

std::vector<double> List(const double* numbers, int count) { return {numbers, numbers + count}; }

}  // namespace

extern "C" {

Bridge* natgrad_new() { return new Bridge; }

void natgrad_delete(Bridge* bridge) { delete bridge; }

void natgrad_add_vector(Bridge* bridge, int size, const double* lower, int lower_count,
                        const double* upper, int upper_count, const double* scale, int scale_count,
                        const double* initial, int initial_count) {
  bridge->AddParameter(Vector{.size = size,
                              .lower = List(lower, lower_count),
                              .upper = List(upper, upper_count),
                              .scale = List(scale, scale_count)},
                       List(initial, initial_count));
}

void natgrad_add_real(Bridge* bridge, double lower, double upper, bool log, const double* values,
                      int value_count) {
  bridge->AddParameter(
      Real{.lower = lower, .upper = upper, .log = log, .values = List(values, value_count)});
}

void natgrad_add_integer(Bridge* bridge, double lower, double upper) {
  bridge->AddParameter(Integer{.lower = lower, .upper = upper});
}

// `labels` is null, or holds a text for each option.
void natgrad_add_choice(Bridge* bridge, int options, const char* const* labels) {
  Choice choice{.options = options};
  for (int option = 0; labels != nullptr && option < options; ++option) {
    choice.labels.emplace_back(std::string(labels[option]));
  }
  bridge->AddParameter(std::move(choice));
}

void natgrad_add_mixture(Bridge* bridge, int size, const double* lower, int lower_count,
                         const double* upper, int upper_count) {
  bridge->AddParameter(
      Mixture{.size = size, .lower = List(lower, lower_count), .upper = List(upper, upper_count)});
}

void natgrad_add_bits(Bridge* bridge, int size) { bridge->AddParameter(Bits{size}); }

void natgrad_add_curved(Bridge* bridge, int kind, int rows, int columns, int rank,
                        const double* initial, int initial_count) {
  bridge->AddParameter(
      Curved{
          .kind = static_cast<Curved::Kind>(kind), .rows = rows, .columns = columns, .rank = rank},
      List(initial, initial_count));
}

// Names the parameter that was added last. `when` is empty if the parameter is always active.
void natgrad_name_parameter(Bridge* bridge, const char* name, const char* when) {
  bridge->parameters.back().name = name;
  bridge->parameters.back().when = when;
}

void natgrad_add_rule(Bridge* bridge, const char* rule) {
  bridge->formulas.rules.emplace_back(rule);
}

// Makes the problem one of several objectives. A threshold is infinite where there is none.
void natgrad_set_thresholds(Bridge* bridge, const double* thresholds, int count) {
  bridge->problem.thresholds = List(thresholds, count);
}

void natgrad_set_flag(Bridge* bridge, const char* name, bool flag) {
  bridge->problem.options[name].value = flag;
}

void natgrad_set_number(Bridge* bridge, const char* name, double number) {
  bridge->problem.options[name].value = number;
}

void natgrad_set_word(Bridge* bridge, const char* name, const char* word) {
  bridge->problem.options[name].value = std::string(word);
}

// The length of a point, or 0 after an error.
int natgrad_start(Bridge* bridge, const char* algorithm, uint64_t seed, bool noisy,
                  bool generational, bool constrained) {
  bridge->problem.seed = seed;
  bridge->problem.noisy = noisy;
  bridge->problem.generational = generational;
  bridge->problem.constrained = constrained;
  const absl::Status status = bridge->Start(algorithm);
  bridge->error = std::string(status.message());
  return status.ok() ? bridge->problem.space.size() : 0;
}

const char* natgrad_error(const Bridge* bridge) { return bridge->error.c_str(); }

void natgrad_set_budget(Bridge* bridge, int64_t max_evaluations) {
  bridge->optimizer->SetBudget(max_evaluations);
}

void natgrad_set_target(Bridge* bridge, double target) {
  bridge->optimizer->SetTarget(target);
  bridge->incumbent.SetTarget(target);
}

// Whether a noisy session would stop at its target.
bool natgrad_target_is_confirmed(const Bridge* bridge) {
  return bridge->incumbent.target_is_confirmed();
}

// The point's ticket, or 0 if there is none to give.
Ticket natgrad_ask(Bridge* bridge, double* point) {
  const std::optional<Point> proposal = bridge->optimizer->Propose(++bridge->last_ticket);
  if (!proposal) return kNoTicket;
  std::ranges::copy(*proposal, point);
  return bridge->last_ticket;
}

// As in the service, a number that is not finite makes the point a failure.
void natgrad_tell(Bridge* bridge, Ticket ticket, const double* point, double value,
                  const double* constraints, int constraint_count, const double* residuals,
                  int residual_count, const double* pieces, int piece_count,
                  const double* other_values, int other_count) {
  Outcome outcome{.value = value,
                  .constraints = List(constraints, constraint_count),
                  .residuals = List(residuals, residual_count),
                  .pieces = List(pieces, piece_count),
                  .other_values = List(other_values, other_count)};
  const auto finite = [](double number) { return std::isfinite(number); };
  if (!finite(value) || !std::ranges::all_of(outcome.constraints, finite) ||
      !std::ranges::all_of(outcome.other_values, finite)) {
    outcome = Outcome::Failure();
  }
  const Point evaluated = List(point, bridge->problem.space.size());
  if (ticket == kNoTicket) {
    bridge->optimizer->Import(evaluated, outcome);
  } else {
    bridge->optimizer->Observe(ticket, evaluated, outcome);
  }
  if (bridge->problem.noisy) bridge->incumbent.Observe(ticket, evaluated, outcome);
}

// Of a noisy problem; 0 if there is none.
Ticket natgrad_best_ticket(const Bridge* bridge) {
  const std::optional<Incumbent::Best> best = bridge->incumbent.best();
  return best ? best->id : kNoTicket;
}

// Asks and tells `count` times, with the given values whatever the points. Returns how many were
// used.
int natgrad_feed(Bridge* bridge, const double* values, int count) {
  for (int used = 0; used < count; ++used) {
    const std::optional<Point> point = bridge->optimizer->Propose(++bridge->last_ticket);
    if (!point) return used;
    bridge->optimizer->Observe(bridge->last_ticket, *point, {values[used]});
  }
  return count;
}

// Describes and saves the optimizer, as a session does, and returns the snapshot's size.
int64_t natgrad_snapshot(Bridge* bridge) {
  bridge->optimizer->Describe();
  return Archive::Save(*bridge->optimizer).size();
}

}  // extern "C"

}  // namespace natgrad
