// A kernel: one run of a search distribution, which minimizes the value of a niche of the front.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/optimizer.h"
#include "core/pareto/search/niche.h"

namespace natgrad::como {

// How a kernel's run begins.
struct KernelStart {
  void Transfer(Archive& archive) { archive(center, random_center, step_size, population, seed); }

  // Without a center, the run begins at a random point if `random_center` is set, and otherwise at
  // the first guess or the middle of the space.
  std::optional<Point> center = {};
  bool random_center = false;
  double step_size = 1;  // As a share of the spread with which a search of the whole space begins.
  int population = 0;
  uint64_t seed = 0;
};

// Makes a run that minimizes one value. It is called again when a saved state is restored.
using KernelFactory = std::function<std::unique_ptr<Optimizer>(const KernelStart&)>;

class FrontKernel {
 public:
  // An empty kernel, to be restored.
  FrontKernel() = default;
  FrontKernel(const KernelFactory& make_run, KernelStart start, Aim aim,
              const FrontArchive& archive);

  // Gives the run the best of the earlier results for its niche, from which it takes its first step
  // size and shape.
  void StartFrom(const FrontArchive& archive);

  // Returns nothing if the run has converged.
  std::optional<Point> Propose(Ticket ticket) { return run_->Propose(ticket); }
  void Observe(Ticket ticket, const Point& point, const Outcome& outcome);
  void Withdraw(Ticket ticket) { run_->Withdraw(ticket); }

  // Passes on a result from elsewhere if it is better for the niche than all of the kernel's own.
  void Offer(const Point& point, const Outcome& outcome);

  // Call this after each result. Every few generations it lets the niche follow the front, and
  // returns whether the kernel has done its work: its values differ by less than `tolerance` on the
  // archive's scale, or by far less than they lag behind the front. While it has not beaten the
  // front as it was when the niche was set, `trailing_tolerance` is enough too. A kernel whose
  // gains have become negligible has done its work at once.
  bool Review(const FrontArchive& archive, double tolerance, double trailing_tolerance);

  // How far its best result lies before or behind that old front, on the archive's scale.
  double DistanceFromOldFront(const FrontArchive& archive) const;

  int64_t results() const { return results_; }
  Distribution Describe() const { return run_->Describe(); }

  void Transfer(Archive& archive, const KernelFactory& make_run);

 private:
  bool OnlyPolishes(const FrontArchive& archive) const;
  double FrontValue(const FrontArchive& archive) const;
  Outcome ForRun(const Outcome& outcome) const;

  KernelStart start_;
  Aim aim_;
  Niche niche_;
  std::unique_ptr<Optimizer> run_;
  int64_t results_ = 0;
  std::vector<double> values_;  // Of the feasible results since the last review.
  // These two are since the niche was set: the best value that the run has been given, and the best
  // that the archive had then.
  double best_value_ = kInfinity;
  double old_front_value_ = kInfinity;
};

}  // namespace natgrad::como
