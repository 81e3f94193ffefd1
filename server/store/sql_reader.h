#pragma once

#include <string>
#include <vector>

#include "server/store/sql.h"
#include "server/store/store.h"

namespace natgrad::server {

struct SqlQuery {
  std::string sql;
  std::vector<SqlValue> arguments;
  // For a page: the visitor stops at the first row past this limit.
  std::optional<PageLimit> limit;
};

// A store's reads, as SQL that both SQLite and PostgreSQL run.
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
  absl::StatusOr<Page<EventRow>> ListEvents(SessionKey session, int64_t after_revision,
                                            PageLimit limit) override;
  absl::StatusOr<std::vector<RequestRow>> ListRequests(SessionKey session, int64_t count) override;
  absl::StatusOr<std::vector<MilestoneRow>> ListMilestones(SessionKey session) override;
  absl::StatusOr<std::optional<std::string>> FindSnapshot(SessionKey session) override;

 protected:
  struct Dialect {
    // The table of trials, read through the index of the open ones.
    const char* open_trials;
    // Follows a column: it is among the numbers in the JSON list $2.
    const char* in_list;
    // Gives one row if there is a table of the name $1.
    const char* find_table;
  };

  explicit SqlReader(Dialect dialect) : dialect_(dialect) {}

  // The size of a row in a page is that of its columns `body` and `definition`.
  virtual absl::Status Query(const SqlQuery& query, const RowVisitor& visit) = 0;

 private:
  template <typename Row>
  absl::StatusOr<Page<Row>> List(const SqlQuery& query);
  template <typename Row>
  absl::StatusOr<std::vector<Row>> ListAll(const SqlQuery& query);
  template <typename Row>
  absl::StatusOr<std::optional<Row>> Find(const SqlQuery& query);

  Dialect dialect_;
};

}  // namespace natgrad::server
