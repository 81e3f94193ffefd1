#include "cli/jobs/job_steering.h"

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "cli/enqueue_report.h"
#include "cli/import/design_list.h"
#include "cli/import/input_file.h"

namespace natgrad::cli {
namespace {

// Errors name the API's fields, for worker::Locate.
absl::StatusOr<std::vector<v1::Design>> CollectDesigns(const worker::Job& job) {
  absl::StatusOr<DesignList> list = DesignList::Create(job.session.spec());
  if (!list.ok()) return Within("session.spec", list.status());
  for (size_t i = 0; i < job.designs.size(); ++i) {
    NATGRAD_RETURN_IF_ERROR(Within(absl::StrCat("designs[", i, "]"), list->Add(job.designs[i])));
  }
  if (job.designs_file) {
    absl::StatusOr<std::fstream> input = OpenSeekable(*job.designs_file);
    const absl::Status status =
        input.ok() ? ReadRecords(*input, *job.designs_file, *list) : input.status();
    if (!status.ok()) return FieldError("designs", std::string(status.message()), status.code());
  }
  return list->designs();
}

}  // namespace

absl::StatusOr<std::vector<v1::Design>> CheckedDesigns(const worker::Job& job) {
  if (job.designs.empty() && !job.designs_file) return job.designs;
  absl::StatusOr<std::vector<v1::Design>> designs = CollectDesigns(job);
  if (!designs.ok()) return worker::Locate(job, designs.status());
  return designs;
}

absl::StatusOr<std::vector<std::string>> EnqueueMissing(const client::Session& session,
                                                        const worker::Job& job,
                                                        const std::vector<v1::Design>& designs) {
  std::vector<std::string> news;
  if (designs.empty()) return news;
  const absl::StatusOr<EnqueueReport> report =
      EnqueueAndReport(session, designs, client::Draws::kOnlyMissing);
  if (!report.ok()) return worker::Locate(job, report.status());
  if (report->added > 0) {
    news.push_back(absl::StrCat("enqueued ", report->added, " of the job's designs"));
  }
  if (!report->budget_warning.empty()) news.push_back(report->budget_warning);
  return news;
}

absl::Status ApplyLabels(const client::Session& session, const worker::Job& job) {
  if (job.session.labels().empty()) return absl::OkStatus();
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session state, session.Get());
  client::SessionUpdate update;
  for (const auto& [key, value] : job.session.labels()) {
    if (!state.labels().contains(key) || state.labels().at(key) != value)
      update.labels[key] = value;
  }
  if (update.labels.empty()) return absl::OkStatus();
  return worker::Locate(job, session.Update(update).status());
}

}  // namespace natgrad::cli
