// The base class of the wrappers, each of which adds one behaviour to any Optimizer.
#pragma once

#include <memory>
#include <utility>

#include "core/optimizer.h"

namespace natgrad {

// Passes every call to the inner optimizer, so that a wrapper overrides only what it changes.
class ForwardingOptimizer : public Optimizer {
 public:
  explicit ForwardingOptimizer(std::unique_ptr<Optimizer> inner) : inner_(std::move(inner)) {}

  std::optional<Point> Propose(Ticket ticket) override { return inner_->Propose(ticket); }
  Preparation Prepare(int count) const override { return inner_->Prepare(count); }
  void Adopt(std::string_view prepared) override { inner_->Adopt(prepared); }
  void Observe(Ticket ticket, const Point& point, const Outcome& outcome) override {
    inner_->Observe(ticket, point, outcome);
  }
  void Import(const Point& point, const Outcome& outcome) override {
    inner_->Import(point, outcome);
  }
  void Withdraw(Ticket ticket) override { inner_->Withdraw(ticket); }
  void SetBudget(std::optional<int64_t> budget) override { inner_->SetBudget(budget); }
  void SetTarget(std::optional<double> target) override { inner_->SetTarget(target); }
  void RefuteModel(std::span<const Observation> counterexamples) override {
    inner_->RefuteModel(counterexamples);
  }
  int GenerationSize() const override { return inner_->GenerationSize(); }
  std::optional<Convergence> Converged() const override { return inner_->Converged(); }
  Distribution Describe() const override { return inner_->Describe(); }
  void Transfer(Archive& archive) override { inner_->Transfer(archive); }

 protected:
  Optimizer& inner() { return *inner_; }
  const Optimizer& inner() const { return *inner_; }
  void ReplaceInner(std::unique_ptr<Optimizer> inner) { inner_ = std::move(inner); }

 private:
  std::unique_ptr<Optimizer> inner_;
};

}  // namespace natgrad
