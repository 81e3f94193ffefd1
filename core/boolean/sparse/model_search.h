// The algorithm "sparse-sngd". It evaluates uniform points, fits sparse polynomials to the results
// (fitness_models.h), and evaluates "probes": the points that those polynomials favor (probes.h).
// Refits run on another thread, so asks are answered meanwhile.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "core/boolean/sparse/fitness_models.h"
#include "core/boolean/sparse/result_table.h"
#include "core/boolean/spin_search.h"
#include "core/support/paced_job.h"
#include "core/support/random.h"

namespace natgrad {

class ModelSearch final : public SpinSearch {
 public:
  ModelSearch(int spins, bool noisy, uint64_t seed);

  SpinVector Propose(Ticket ticket, const SearchProgress& progress) override;
  // A result that this search did not propose also becomes a row of its table.
  void Observe(Ticket ticket, const Solution& result, const SearchProgress& progress) override;
  void Withdraw(Ticket ticket) override { in_flight_.erase(ticket); }
  // The counterexamples become rows, so that later fits must explain them.
  void RefuteModel(std::span<const Solution> counterexamples) override;
  std::optional<std::string> ReasonToStop(const SearchProgress& progress) const override;
  Distribution Describe() const override;
  void Transfer(Archive& archive) override;

  // Starts a refit if one is due, and grants the running one more work. Observe does this itself.
  // Call it for each result that is not given to Observe.
  void AdvanceRefit(const SearchProgress& progress);

  bool has_probe() const { return !probes_.empty(); }
  bool IsProbe(Ticket ticket) const;
  const FitnessModels& models() const { return models_; }
  int rows() const { return table_.size(); }
  bool full() const { return table_.full(); }
  // Whether the model is exact, and ever longer chains on it find nothing better.
  bool solved() const;

 private:
  struct Update {
    FitnessModels models;
    std::vector<SpinVector> probes;
  };

  // The settings of the running refit. With the table and the models, they are all that is needed
  // to start it again after a restore.
  struct RefitRequest {
    void Transfer(Archive& archive) { archive(rows, batch, effort, seed, granted_work); }

    int rows = 0;
    int batch = 0;
    int effort = 0;
    uint64_t seed = 0;
    double granted_work = 0;
  };

  SpinVector UnguidedPoint();
  void AddRow(const Solution& result, bool unguided);
  int BatchSize() const;
  void StartRefit();

  const bool noisy_;
  Random random_;
  ResultTable table_;
  absl::flat_hash_set<uint64_t> known_;  // The hashes of the rows, without noise.
  FitnessModels models_;
  std::deque<SpinVector> probes_;
  absl::flat_hash_map<Ticket, bool> in_flight_;  // Whether each is a probe.
  int64_t new_results_ = 0;                      // Since the last refit began.
  int64_t refits_ = 0;
  int fruitless_refits_ = 0;  // Refits in a row with an exact model and no gain from a probe.

  std::optional<RefitRequest> request_;
  std::unique_ptr<PacedJob<Update>> refit_;
};

}  // namespace natgrad
