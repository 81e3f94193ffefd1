// The C++ client. Both handles are cheap to copy and safe to use from many threads. A call that
// meets an outage is sent again under the same request id, so it takes effect once. Where a field
// is at fault, ViolationOf() in base/field_error.h names it.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cpp/options.h"
#include "natgrad/v1/service.pb.h"

namespace natgrad::client {

class Connection;

// The user's own notes for finding a session, such as {"team", "rf"}.
using Labels = std::map<std::string, std::string>;

// The changes for Session::Update. A member that is unset changes nothing.
struct SessionUpdate {
  // Replaces the whole budget.
  std::optional<v1::Budget> budget;
  std::optional<bool> paused;
  // The budget as the program's source states it. Only the limits that differ from the previously
  // declared budget take effect, so a limit that someone has raised by hand stays raised.
  std::optional<v1::Budget> declared_budget;
  // Records which simulator or function the results come from.
  std::optional<v1::Function> function;
  // Sets each of these labels, or removes it if it has no value. The other labels stay.
  std::map<std::string, std::optional<std::string>> labels;
};

// What Session::Enqueue does in a noisy session with a design that has been enqueued before: it
// adds one more draw, or it adds only the draws that the session lacks.
enum class Draws : uint8_t { kAdd, kOnlyMissing };

// Whether listed trials include their residuals, which may be large.
enum class Residuals : uint8_t { kInclude, kOmit };

// Which trials an export has, and in what form. `filter` and `order_by` are as for ForEachTrial.
struct ExportOptions {
  v1::ExportFormat format = v1::EXPORT_FORMAT_CSV;
  std::string filter;
  std::string order_by;
  // Only the trials of the front.
  bool front_only = false;
};

// What Session::GetImportance is to explain.
struct ImportanceOptions {
  // Empty: the first objective.
  std::string metric;
  // The trial that the near effects, the leeways and the contours are about. Zero: the best one.
  int64_t trial_id = 0;
  // Pairs of variables, such as {"a", "x[3]"}, over which the metric is to be predicted.
  std::vector<std::pair<std::string, std::string>> contours;
  // If set, the call is made only once, and fails with DEADLINE_EXCEEDED after this time.
  std::optional<absl::Duration> time_limit;
};

// How long Session::ReportMeasurements may hold up its caller.
struct MeasurementOptions {
  // If set, the call is made only once, and fails with DEADLINE_EXCEEDED after this time.
  std::optional<absl::Duration> time_limit = std::nullopt;
  // Ends the call with CANCELLED.
  std::stop_token cancel = {};
};

// One session on a server. The lease of each trial that it hands out is renewed in the background,
// until the trial's result is told or the last copy of the handle is gone.
class Session {
 public:
  const std::string& id() const;
  // Distinguishes this session from a later one with the same id. After a deletion, no result that
  // is told through this handle reaches the later session.
  const std::string& uid() const;
  // Whether the session was stopped in the newest answer to this handle.
  bool done() const;

  // Asks for up to `count` trials. If there is none and the session is not done, wait for
  // RetryDelay().
  absl::StatusOr<v1::AskResponse> Ask(int count = 1) const;
  // Asks for one trial that another process will evaluate and tell. Nothing renews its lease.
  absl::StatusOr<v1::AskResponse> AskForAnother() const;
  // Stores all of the results or none. ALREADY_EXISTS: one of the trials has another result.
  // NOT_FOUND: the session was deleted, or see UnknownTrialIndex().
  absl::StatusOr<v1::TellResponse> Tell(const std::vector<v1::Result>& results) const;
  absl::StatusOr<v1::TellAndAskResponse> TellAndAsk(const std::vector<v1::Result>& results,
                                                    int count = 1) const;
  // Adds up to 10,000 measurements to a running trial's curve, oldest first. The answer says
  // whether to stop the trial. A measurement whose step is not above the last is passed over.
  absl::StatusOr<v1::ReportMeasurementsResponse> ReportMeasurements(
      const v1::Trial& trial, const std::vector<v1::Measurement>& measurements,
      const MeasurementOptions& options = {}) const;
  // Reports one measurement, and returns whether to end the evaluation and tell StoppedEarly(). In
  // an outage the measurement is dropped and the answer is false, so that the evaluation goes on.
  absl::StatusOr<bool> ShouldStop(const v1::Trial& trial, double step, double value) const;
  // Queues the trials that an earlier process held under this client's worker name.
  absl::Status ReleaseLeases() const;
  // Renews the leases of trials that an earlier process was given, now and from now on. A lease
  // that has run out is taken up again, unless the trial has gone to another worker.
  absl::Status ResumeLeases(const std::vector<v1::Trial>& trials) const;

  absl::StatusOr<v1::Session> Get() const;
  absl::StatusOr<v1::Session> Update(const SessionUpdate& update) const;
  absl::StatusOr<v1::Distribution> GetDistribution() const;
  absl::StatusOr<v1::Overview> GetOverview() const;
  // The curves of up to 100 trials or, with no ids, of the best, the running and the newest ones.
  // Each is thinned to `max_measurements`, unless that is zero.
  absl::StatusOr<v1::Curves> GetCurves(const std::vector<int64_t>& trial_ids = {},
                                       int max_measurements = 0) const;
  // The standard errors of a calibration. If there are none, `refusal` says why.
  absl::StatusOr<v1::Uncertainty> GetUncertainty() const;
  // The whole Pareto front, from all of its pages. With one objective, it has the best trial alone.
  absl::StatusOr<v1::Front> GetFront() const;
  // The same, but of a larger front only `count` members, from all over it. At most 1,000.
  absl::StatusOr<v1::Front> GetFrontSpread(int count) const;
  // Which parameters matter for a metric. If the results do not show that, `refusal` says why.
  absl::StatusOr<v1::Importance> GetImportance(const ImportanceOptions& options = {}) const;
  absl::StatusOr<v1::Report> GetReport() const;
  // Visits the changes after a revision, until the session stops or `visit` fails. It is not
  // retried: after an outage, call it with the `revision` of the last message.
  absl::Status Watch(
      int64_t after_revision,
      const std::function<absl::Status(const v1::WatchSessionResponse&)>& visit) const;

  absl::StatusOr<v1::Trial> GetTrial(int64_t trial_id) const;
  // Visits trials a page at a time, until `visit` fails. They come by id, or in an order such as
  // "value desc".
  absl::Status ForEachTrial(const std::function<absl::Status(const v1::Trial&)>& visit,
                            const std::string& filter = "", const std::string& order_by = "",
                            Residuals residuals = Residuals::kInclude) const;
  // Passes on the bytes of the file that `natgrad export` prints, until `write` fails. The file is
  // whole only if the result is OK. Once `write` has been called, an outage is an error.
  absl::Status Export(const std::function<absl::Status(std::string_view)>& write,
                      const ExportOptions& options = {}) const;
  absl::StatusOr<v1::ImportTrialsResponse> ImportTrials(
      const std::vector<v1::ImportedTrial>& trials) const;
  // Queues the caller's own points, all or none. They are handed out in this order, before any
  // point of the search.
  absl::StatusOr<v1::EnqueueTrialsResponse> Enqueue(const std::vector<v1::Design>& designs,
                                                    Draws draws = Draws::kAdd) const;
  // Takes back wrong results, all or none. The trials stay on record with the reason.
  absl::StatusOr<v1::RetractTrialsResponse> Retract(const std::vector<int64_t>& trial_ids,
                                                    const std::string& reason) const;

  // Starts a new session from those of this one's results that fit it; open it by its id. The new
  // session is given by its changes or whole. The call has no deadline, since a large fork takes
  // minutes. Repeating it adds only what is missing.
  absl::StatusOr<v1::ForkSessionResponse> Fork(const v1::SessionChanges& changes) const;
  absl::StatusOr<v1::ForkSessionResponse> Fork(const v1::Session& new_session) const;

 private:
  friend class Client;
  struct State;

  Session(const std::shared_ptr<Connection>& connection, const v1::Session& session);

  std::shared_ptr<State> state_;
};

// How long to wait before asking again: zero if the answer has trials or the session is done.
template <typename Answer>
absl::Duration RetryDelay(const Answer& answer) {
  const google::protobuf::Duration& delay = answer.retry_delay();
  return absl::Seconds(delay.seconds()) + absl::Nanoseconds(delay.nanos());
}

// If a Tell was refused because the session lacks one result's trial, as after a backup was
// restored, this is that result's index. Session::ImportTrials can still store the result.
std::optional<int> UnknownTrialIndex(const absl::Status& status);

// Whether a call failed because the server was away, slow or busy, so that a later one may succeed.
bool IsTransient(const absl::Status& status);

// A connection to a server, through which sessions are created and opened.
class Client {
 public:
  // Fails without retrying if no natgrad server answers at HOST:PORT.
  static absl::StatusOr<Client> Connect(const std::string& address, ClientOptions options = {});

  // Opens the session if it exists with the same spec; its budget and labels then stay as they are.
  absl::StatusOr<Session> CreateSession(const std::string& id, const v1::Spec& spec,
                                        const v1::Budget& budget = {},
                                        const Labels& labels = {}) const;
  absl::StatusOr<Session> OpenSession(const std::string& id) const;
  // Sessions come by id, or in an order such as "update_time desc". Each word of `search` must be
  // part of a session's id or of one of its labels.
  absl::StatusOr<std::vector<v1::Session>> ListSessions(const std::string& filter = "",
                                                        const std::string& order_by = "",
                                                        const std::string& search = "") const;
  absl::Status DeleteSession(const std::string& id) const;

  // The project and the role that the server gives this client.
  absl::StatusOr<v1::Caller> GetCaller() const;

  // Analyzes a polynomial that is given as text, or a session's learned model.
  absl::StatusOr<v1::AnalyzeResponse> Analyze(const v1::AnalyzeRequest& request) const;

  // Passes on the bytes of a backup file, until `write` fails. It is not retried.
  absl::Status Backup(const std::function<absl::Status(std::string_view)>& write) const;

  // Ends every present and future call of this client and its sessions with CANCELLED.
  void Close() const;

 private:
  explicit Client(std::shared_ptr<Connection> connection) : connection_(std::move(connection)) {}

  std::shared_ptr<Connection> connection_;
};

}  // namespace natgrad::client
