// The search of sparse-sngd: uniform points to learn from, and probes of what has been learned.
// Refits run beside it, so asks are answered meanwhile.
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
  // Takes any result that is not its own as a row too.
  void Observe(Ticket ticket, const Solution& result, const SearchProgress& progress) override;
  void Withdraw(Ticket ticket) override { in_flight_.erase(ticket); }
  // The counterexamples become rows, so that later fits must explain them.
  void RefuteModel(std::span<const Solution> counterexamples) override;
  std::optional<std::string> ReasonToStop(const SearchProgress& progress) const override;
  Distribution Describe() const override;
  void Transfer(Archive& archive) override;

  // Lets a refit advance with a result that is of no use to it.
  void Pass(const SearchProgress& progress);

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

  // With the table and the models, all that is needed to start the refit again.
  struct Order {
    void Transfer(Archive& archive) { archive(rows, batch, effort, seed, grant); }

    int rows = 0;
    int batch = 0;
    int effort = 0;
    uint64_t seed = 0;
    double grant = 0;
  };

  SpinVector BlindPoint();
  void AddRow(const Solution& result, bool blind);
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
  int fruitless_refits_ = 0;  // In a row, of a model close to exact.

  std::optional<Order> order_;
  std::unique_ptr<PacedJob<Update>> refit_;
};

}  // namespace natgrad
