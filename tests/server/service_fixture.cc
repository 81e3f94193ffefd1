#include "tests/server/service_fixture.h"

#include <spdlog/spdlog.h>

#include "absl/strings/str_cat.h"
#include "core/support/stable_hash.h"
#include "server/store/sqlite_connection.h"
#include "server/store/sqlite_store.h"

namespace natgrad::server {
namespace {

double Bowl(const v1::Value& x) {
  if (x.has_bits()) return static_cast<double>(StableHash(x.bits().data()) % 1000);
  double sum = 0;
  for (const double element : x.array().values()) sum += (element - 1) * (element - 1);
  return sum;
}

}  // namespace

ServiceTest::ServiceTest() {
  spdlog::set_level(spdlog::level::off);
  Restart();
}

absl::StatusOr<v1::Session> ServiceTest::TryCreate(const std::string& spec,
                                                   const std::string& budget) {
  return service_->CreateSession(
      Text{absl::StrCat("session { id: 's' spec {", spec, "} budget {", budget, "} }")});
}

v1::Session ServiceTest::Create(const std::string& spec, const std::string& budget) {
  return Unwrap(TryCreate(spec, budget));
}

absl::StatusOr<v1::Session> ServiceTest::Update(const std::string& fields,
                                                const std::string& mask) {
  return service_->UpdateSession(
      Text{absl::StrCat("session { id: 's' ", fields, "} update_mask {", mask, "}")});
}

absl::StatusOr<v1::TellResponse> ServiceTest::TryTell(const std::string& results) {
  return service_->Tell(Text{"session_id: 's' " + results});
}

absl::StatusOr<v1::ImportTrialsResponse> ServiceTest::TryImport(const std::string& trials) {
  return service_->ImportTrials(Text{"session_id: 's' " + trials});
}

v1::AskResponse ServiceTest::Ask(int count, const std::string& worker) {
  return Unwrap(service_->Ask(
      Text{absl::StrCat("session_id: 's' count: ", count, " worker: '", worker, "'")}));
}

v1::Trial ServiceTest::AskOne(const std::string& worker) {
  const v1::AskResponse response = Ask(1, worker);
  if (response.trials().empty()) throw std::runtime_error("no trial: " + response.DebugString());
  return response.trials(0);
}

v1::Acknowledgement ServiceTest::Tell(int64_t id, const std::string& result) {
  return Unwrap(TryTell(absl::StrCat("results { trial_id: ", id, " ", result, "}")))
      .acknowledgements(0);
}

std::vector<v1::Trial> ServiceTest::Evaluate(int count) {
  std::vector<v1::Trial> trials;
  while (trials.size() < count) {
    const v1::AskResponse response = Ask();
    if (response.trials().empty()) break;
    const v1::Trial& trial = trials.emplace_back(response.trials(0));
    Tell(trial.id(), "value: " + NumberText(Bowl(trial.params().at("x"))));
  }
  return trials;
}

v1::Session ServiceTest::GetSession() {
  return Unwrap(service_->GetSession(Text{"session_id: 's'"}));
}

v1::Trial ServiceTest::GetTrial(int64_t id) {
  return Unwrap(service_->GetTrial(Text{absl::StrCat("session_id: 's' trial_id: ", id)}));
}

void ServiceTest::Restart() {
  service_.reset();
  store_.reset();
  store_ = Unwrap(OpenSqliteStore({.folder = folder_->path(), .vfs = FailingDisk::kName}));
  service_ = std::make_unique<Service>(*store_, [this] { return now_; });
}

void ServiceTest::CrashAndRestart(const std::string& tamper) {
  auto remains = std::make_unique<ScratchFolder>();
  std::filesystem::copy(folder_->path(), remains->path());
  EXPECT_THAT(
      Unwrap(SqliteConnection::Open(remains->path() / kDatabaseFileName, ""))->RunScript(tamper),
      IsOk());
  folder_.swap(remains);
  Restart();
}

}  // namespace natgrad::server
