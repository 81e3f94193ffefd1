// What a model-based search knows: its results, and its points in flight.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "core/optimizer.h"
#include "core/support/archive.h"

namespace natgrad {

// A point, and why it was proposed.
struct Step {
  enum class Purpose : uint8_t {
    kForeign,  // Not proposed by the planner.
    kDesign,   // To have results to fit a model to.
    kDescent,  // The local models' optimum.
    kProbe,    // To improve the local models.
    kGlobal,   // To find a better basin.
  };

  bool local() const { return purpose == Purpose::kDescent || purpose == Purpose::kProbe; }
  void Transfer(Archive& archive) { archive(point, purpose, region, radius); }

  Point point;
  Purpose purpose = Purpose::kForeign;
  // Of a local step: its trust region's number, and the radius then.
  int region = 0;
  double radius = 0;
};

struct Finding {
  const Point& point() const { return step.point; }
  void Transfer(Archive& archive) { archive(step, outcome, serial); }

  Step step;
  Outcome outcome;     // Many residuals are replaced by their sketch.
  int64_t serial = 0;  // Results are numbered from 1 as they arrive.
};

class Evidence {
 public:
  // When there are more results, the worse half is forgotten.
  static constexpr int kCapacity = 1'200;

  explicit Evidence(bool noisy) : noisy_(noisy) {}

  void Launch(Ticket ticket, Step step);
  // Returns whether the ticket was in flight.
  bool Withdraw(Ticket ticket) { return flights_.erase(ticket) > 0; }
  // The ticket need not be in flight.
  void Add(Ticket ticket, const Point& point, const Outcome& outcome);

  // Oldest first.
  const std::vector<Finding>& findings() const { return findings_; }
  const std::map<Ticket, Step>& flights() const { return flights_; }

  // Forgotten results included.
  int64_t result_count() const { return result_count_; }

  // Of the latest result that had residuals, before any sketch.
  int residual_count() const { return residual_count_; }

  // Whether any two results differ.
  bool varied() const;

  // Frees their memory, once no more steps will be planned.
  void ForgetResults() { findings_ = {}; }

  // Whether a result has no numbers to model. It has failed, or all successes are exactly alike, or
  // it is one of several that are alike and the highest, as when a simulator gives a penalty.
  bool IsVoid(const Outcome& outcome) const;

  // The findings that are not void.
  std::vector<const Finding*> Usable() const;

  bool HasResultAt(const Point& point) const;

  // Whether a result or a point in flight has this point.
  bool Has(const Point& point) const;

  void Transfer(Archive& archive);

 private:
  void ForgetWorseHalf();

  bool noisy_;
  std::vector<Finding> findings_;
  std::map<Ticket, Step> flights_;
  int64_t result_count_ = 0;
  int64_t success_count_ = 0;
  int residual_count_ = 0;
  Outcome best_ = Outcome::Failure();

  // The outcome with the highest value, and how many results are just like it.
  std::optional<Outcome> highest_;
  int64_t highest_count_ = 0;
};

}  // namespace natgrad
