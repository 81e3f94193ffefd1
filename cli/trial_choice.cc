#include "cli/trial_choice.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "cli/exit_code.h"
#include "cli/text/limit_text.h"
#include "client/table/cell.h"

namespace natgrad::cli {

absl::StatusOr<int64_t> ParseTrialChoice(const std::string& flag, const std::string& text) {
  if (text == "best") return kBestTrial;
  if (int64_t id = 0; absl::SimpleAtoi(text, &id) && id >= 1) return id;
  return FieldError(flag, table::Quoted(text) + " is neither a trial's number nor best");
}

absl::StatusOr<int64_t> ResolveTrialChoice(int64_t choice, const v1::Session& session) {
  if (choice != kBestTrial) return choice;
  const v1::Progress& progress = session.progress();
  if (progress.front_size() > 1) {
    return absl::InvalidArgumentError(
        absl::StrCat("with several objectives there is no single best trial, but a front of ",
                     progress.front_size(), "; give the number of one that `natgrad show` lists"));
  }
  if (progress.best_trial_id() != 0) return progress.best_trial_id();
  const std::string nearest = NearestText(progress);
  return ExitWith(kNothingFeasible, "no trial is feasible, so none is the best" +
                                        (nearest.empty() ? "" : "; " + nearest));
}

}  // namespace natgrad::cli
