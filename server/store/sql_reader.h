// Implements a store's reads once for both SQL databases.
#pragma once

#include <string>
#include <vector>

#include "server/store/sql.h"
#include "server/store/store.h"

namespace natgrad::server {

struct SqlQuery {
  std::string sql;
  std::vector<SqlValue> arguments;
  // Set if the query reads a page. The visitor then stops at the first row past this limit.
  std::optional<PageLimit> limit;
  // The SQL expression for the bytes that a row counts for against that limit. Only a database that
  // cannot stop in the middle of a result needs it.
  const char* row_bytes = "octet_length(body)";
};

// A StoreReader whose queries both SQLite and PostgreSQL can run. Subclasses supply the connection.
class SqlReader : public virtual StoreReader {
 public:
  absl::StatusOr<std::vector<std::string>> ListProjects() override;
  absl::StatusOr<int64_t> CountSessions(const std::string& project) override;
  absl::StatusOr<std::optional<SessionRow>> FindSession(const SessionName& name) override;
  absl::StatusOr<int64_t> FindSpentIds(const SessionName& name) override;
  absl::StatusOr<std::optional<StatusRow>> FindStatus(SessionKey session) override;
  absl::StatusOr<Page<SessionRow>> ListSessions(const SessionName& after,
                                                const std::vector<Condition>& conditions,
                                                PageLimit limit) override;
  absl::StatusOr<std::optional<TrialRow>> FindTrial(SessionKey session, int64_t id) override;
  absl::StatusOr<std::vector<TrialRow>> FindTrials(SessionKey session,
                                                   const std::vector<int64_t>& ids) override;
  absl::StatusOr<Page<TrialRow>> ListTrials(SessionKey session, int64_t after_id,
                                            const std::vector<Condition>& conditions,
                                            PageLimit limit) override;
  absl::StatusOr<Page<TrialRow>> ListTrialsBefore(SessionKey session, int64_t before_id,
                                                  const std::vector<Condition>& conditions,
                                                  PageLimit limit) override;
  absl::StatusOr<std::vector<TrialRow>> ListOpenTrials(SessionKey session) override;
  absl::StatusOr<std::optional<std::string>> FindAttachment(SessionKey session,
                                                            int64_t trial_id) override;
  absl::StatusOr<Page<AttachmentRow>> ListAttachments(SessionKey session, int64_t after_id,
                                                      PageLimit limit) override;
  absl::StatusOr<std::vector<MeasurementRow>> FindMeasurements(SessionKey session, int64_t trial_id,
                                                               int64_t first_place) override;
  absl::StatusOr<Page<MeasurementRow>> ListMeasurements(SessionKey session, int64_t after_id,
                                                        int64_t after_place,
                                                        PageLimit limit) override;
  absl::StatusOr<std::vector<int64_t>> ListMeasuredTrials(SessionKey session,
                                                          int64_t count) override;
  absl::StatusOr<Page<EventRow>> ListEvents(SessionKey session, int64_t after_revision,
                                            PageLimit limit) override;
  absl::StatusOr<std::vector<RequestRow>> ListRequests(SessionKey session, int64_t count) override;
  absl::StatusOr<std::vector<MilestoneRow>> ListMilestones(SessionKey session) override;
  absl::StatusOr<std::optional<std::string>> FindSnapshot(SessionKey session) override;

 protected:
  // The fragments of SQL that differ between the databases.
  struct Dialect {
    // Names the table of trials so that the index of open trials is used.
    const char* open_trials;
    // Put after a column's name, tests whether its value is in the JSON array $2.
    const char* in_list;
    // A query that returns one row if there is a table named $1.
    const char* find_table;
  };

  explicit SqlReader(Dialect dialect) : dialect_(dialect) {}

  // Runs the query, and passes its rows to `visit` until that returns false.
  virtual absl::Status Query(const SqlQuery& query, const RowVisitor& visit) = 0;

 private:
  template <typename Row>
  absl::StatusOr<Page<Row>> List(const SqlQuery& query);
  template <typename Row>
  absl::StatusOr<std::vector<Row>> ListAll(const SqlQuery& query);
  template <typename Row>
  absl::StatusOr<std::optional<Row>> Find(const SqlQuery& query);
  // As List, but the page is empty if there is no such table. Storage format 1 lacks some, and a
  // backup reads such a store without migrating it.
  template <typename Row>
  absl::StatusOr<Page<Row>> ListIfPresent(std::string_view table, const SqlQuery& query);

  Dialect dialect_;
};

}  // namespace natgrad::server
