#include "server/backup/parts.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"

namespace natgrad::backup {
namespace {

// The size of a part. It was not tuned: larger parts need fewer queries and commits, and more
// memory.
constexpr server::PageLimit kPartLimit = {.rows = 5'000, .bytes = size_t{1} << 20U};

Trials ToPart(std::vector<server::TrialRow> rows) {
  Trials trials;
  for (server::TrialRow& from : rows) {
    Trials::Row& row = *trials.add_rows();
    row.set_id(from.id);
    row.set_state(from.state);
    row.set_open(from.open);
    if (from.value) row.set_value(*from.value);
    row.set_body(std::move(from.body));
  }
  return trials;
}

Events ToPart(std::vector<server::EventRow> rows) {
  Events events;
  for (server::EventRow& from : rows) {
    Events::Row& row = *events.add_rows();
    row.set_revision(from.revision);
    if (from.request_hash) row.set_request_hash(*from.request_hash);
    row.set_body(std::move(from.body));
  }
  return events;
}

absl::Status ReadMilestonePart(server::StoreReader& reader, server::SessionKey session,
                               const PartSink& sink) {
  NATGRAD_ASSIGN_OR_RETURN(auto milestones, reader.ListMilestones(session));
  Part part;
  for (server::MilestoneRow& from : milestones) {
    Milestones::Row& row = *part.mutable_milestones()->add_rows();
    row.set_place(from.place);
    row.set_body(std::move(from.body));
  }
  return milestones.empty() ? absl::OkStatus() : sink(part);
}

absl::Status ReadTrialParts(server::StoreReader& reader, server::SessionKey session,
                            const PartSink& sink) {
  for (int64_t after = -1;;) {
    NATGRAD_ASSIGN_OR_RETURN(auto page, reader.ListTrials(session, after, {}, kPartLimit));
    if (page.rows.empty()) return absl::OkStatus();
    after = page.rows.back().id;
    Part part;
    *part.mutable_trials() = ToPart(std::move(page.rows));
    NATGRAD_RETURN_IF_ERROR(sink(part));
  }
}

absl::Status ReadAttachmentParts(server::StoreReader& reader, server::SessionKey session,
                                 const PartSink& sink) {
  for (int64_t after = -1;;) {
    NATGRAD_ASSIGN_OR_RETURN(auto page, reader.ListAttachments(session, after, kPartLimit));
    if (page.rows.empty()) return absl::OkStatus();
    after = page.rows.back().trial_id;
    Part part;
    for (server::AttachmentRow& from : page.rows) {
      Attachments::Row& row = *part.mutable_attachments()->add_rows();
      row.set_trial_id(from.trial_id);
      row.set_body(std::move(from.body));
    }
    NATGRAD_RETURN_IF_ERROR(sink(part));
  }
}

absl::Status ReadMeasurementParts(server::StoreReader& reader, server::SessionKey session,
                                  const PartSink& sink) {
  for (int64_t after_id = -1, after_place = -1;;) {
    NATGRAD_ASSIGN_OR_RETURN(auto page,
                             reader.ListMeasurements(session, after_id, after_place, kPartLimit));
    if (page.rows.empty()) return absl::OkStatus();
    after_id = page.rows.back().trial_id;
    after_place = page.rows.back().place;
    Part part;
    for (server::MeasurementRow& from : page.rows) {
      Measurements::Row& row = *part.mutable_measurements()->add_rows();
      row.set_trial_id(from.trial_id);
      row.set_place(from.place);
      row.set_body(std::move(from.body));
    }
    NATGRAD_RETURN_IF_ERROR(sink(part));
  }
}

absl::Status ReadEventParts(server::StoreReader& reader, server::SessionKey session,
                            const PartSink& sink) {
  for (int64_t after = -1;;) {
    NATGRAD_ASSIGN_OR_RETURN(auto page, reader.ListEvents(session, after, kPartLimit));
    if (page.rows.empty()) return absl::OkStatus();
    after = page.rows.back().revision;
    Part part;
    *part.mutable_events() = ToPart(std::move(page.rows));
    NATGRAD_RETURN_IF_ERROR(sink(part));
  }
}

absl::Status ReadSessionParts(server::StoreReader& reader, const std::string& project,
                              const server::SessionRow& session, const PartSink& sink) {
  Part part;
  Head& head = *part.mutable_head();
  head.set_project(project);
  head.set_id(session.id);
  head.set_definition(session.definition);
  head.set_state(session.status.state);
  head.set_status(session.status.body);
  NATGRAD_RETURN_IF_ERROR(sink(part));
  NATGRAD_RETURN_IF_ERROR(ReadTrialParts(reader, session.key, sink));
  NATGRAD_RETURN_IF_ERROR(ReadAttachmentParts(reader, session.key, sink));
  NATGRAD_RETURN_IF_ERROR(ReadMeasurementParts(reader, session.key, sink));
  NATGRAD_RETURN_IF_ERROR(ReadEventParts(reader, session.key, sink));
  NATGRAD_RETURN_IF_ERROR(ReadMilestonePart(reader, session.key, sink));
  NATGRAD_ASSIGN_OR_RETURN(std::optional<std::string> snapshot, reader.FindSnapshot(session.key));
  if (!snapshot) return absl::OkStatus();
  part.set_snapshot(*std::move(snapshot));
  return sink(part);
}

absl::Status ReadProjectParts(server::StoreReader& reader, const std::string& project,
                              const PartSink& sink) {
  for (std::string after;;) {
    NATGRAD_ASSIGN_OR_RETURN(const auto page,
                             reader.ListSessions({project, after}, {}, kPartLimit));
    for (const server::SessionRow& session : page.rows) {
      NATGRAD_RETURN_IF_ERROR(ReadSessionParts(reader, project, session, sink));
    }
    if (!page.more) return absl::OkStatus();
    after = page.rows.back().id;
  }
}

}  // namespace

absl::Status ReadParts(server::StoreReader& reader, const std::optional<std::string>& project,
                       const PartSink& sink) {
  std::vector<std::string> projects;
  if (project) {
    projects = {*project};
  } else {
    NATGRAD_ASSIGN_OR_RETURN(projects, reader.ListProjects());
  }
  for (const std::string& name : projects) {
    NATGRAD_RETURN_IF_ERROR(ReadProjectParts(reader, name, sink));
  }
  Part end;
  end.mutable_end();
  return sink(end);
}

server::TrialRow ToRow(const Trials::Row& row) {
  return {row.id(), row.state(), row.open(),
          row.has_value() ? std::optional(row.value()) : std::nullopt, row.body()};
}

server::EventRow ToRow(const Events::Row& row) {
  return {row.revision(), row.has_request_hash() ? std::optional(row.request_hash()) : std::nullopt,
          row.body()};
}

void Tally::Add(const Part& part) {
  sessions += part.has_head() ? 1 : 0;
  trials += part.trials().rows_size();
}

std::string Tally::Text() const {
  return absl::StrCat(sessions, sessions == 1 ? " session and " : " sessions and ", trials,
                      trials == 1 ? " trial" : " trials");
}

}  // namespace natgrad::backup
