// Shows and analyzes the polynomial model that a Boolean search has learned.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "core/distribution.h"
#include "natgrad/v1/analysis.pb.h"
#include "server/analysis/polynomial_view.h"
#include "server/spec/goal.h"
#include "server/spec/space_codec.h"

namespace natgrad::server {

// A learned model in the user's terms: in the objective's own sign, and with named variables. It is
// a copy, so it may be used after the session's lock is released.
class ModelView {
 public:
  ModelView(LearnedModel model, SpaceCodec codec, const Goal& goal);

  v1::LearnedModel Message() const;

  // Bounds the model's optimum, and compares it with the best trial of `session`.
  absl::StatusOr<v1::AnalyzeResponse> Analyze(const v1::Session& session,
                                              const v1::AnalyzeRequest& request) const;

 private:
  LearnedModel model_;  // Its polynomial has moved to named_.
  SpaceCodec codec_;
  bool maximize_;
  NamedPolynomial named_;
  std::vector<int> used_spins_;  // The search's spin for each variable of named_.
};

}  // namespace natgrad::server
