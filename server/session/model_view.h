#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "core/distribution.h"
#include "natgrad/v1/analysis.pb.h"
#include "server/analysis/polynomial_view.h"
#include "server/spec/goal.h"
#include "server/spec/space_codec.h"

namespace natgrad::server {

// A learned model in the user's terms: in the objective's own sign, and with the variables that it
// uses by name. It is a copy, and so outlives the session's lock.
class ModelView {
 public:
  ModelView(LearnedModel model, SpaceCodec codec, const Goal& goal);

  v1::LearnedModel Message() const;

  // `session` gives the best trial.
  absl::StatusOr<v1::AnalyzeResponse> Analyze(const v1::Session& session,
                                              const v1::AnalyzeRequest& request) const;

 private:
  LearnedModel model_;  // Without its polynomial.
  SpaceCodec codec_;
  bool maximize_;
  NamedPolynomial named_;
  std::vector<int> used_spins_;  // The search's spin for each variable of named_.
};

}  // namespace natgrad::server
