// Two services get the same calls. One restarts when the input says so, and the other never does.
#include <spdlog/spdlog.h>

#include <cmath>
#include <set>

#include "core/pareto/dominance.h"
#include "core/registry.h"
#include "google/protobuf/util/message_differencer.h"
#include "server/store/memory_store.h"
#include "tests/fuzz/targets/sample_session.h"
#include "tests/support/audit.h"

namespace natgrad::fuzz {
namespace {

using google::protobuf::util::MessageDifferencer;
using server::Service;

// Each session has tickets of its own.
bool SameButForTickets(v1::Trial left, const v1::Trial& right) {
  left.set_ticket(right.ticket());
  return MessageDifferencer::Equals(left, right);
}

constexpr std::array kSpaces = {
    "parameters { name: 'x' vector { size: 2 lower: -5 upper: 5 } }",
    "parameters { name: 'x' bits { size: 3 } }",
    "parameters { name: 'x' spins { size: 12 } }",
    "parameters { name: 'x' rotation { size: 3 } }",
    "parameters { name: 'x' real { lower: 0 upper: 1 } }"
    "parameters { name: 'n' integer { lower: 0 upper: 3 } }",
    "parameters { name: 'x' vector { size: 2 lower: -5 upper: 5 } }"
    "derived { key: 'total' value: 'sum(x)' } rules: ['total <= 3', 'x[0] * x[1] >= -1']",
    "parameters { name: 'x' mixture { size: 3 } }",
    "parameters { name: 'x' integer { lower: 0 upper: 3 } }"
    "parameters { name: 'y' real { lower: 0 upper: 1 } when: 'x >= 2' }",
    "parameters { name: 'x' bits { size: 6 } } rules: 'sum(x) == 2'",
};
constexpr char kTwoObjectives[] =
    " objectives { metric: 'value' } objectives { metric: 'other' direction: DIRECTION_MAXIMIZE }";
constexpr std::array kOddValues = {"0", "-0", "1e308", "-1e308", "5e-324", "nan", "inf", "1"};

class Twins {
 public:
  absl::Status Create(const std::string& spec) {
    return Call(&Service::CreateSession, "session { id: 's' spec {" + spec + "} }").status();
  }

  void Step(char verb, uint8_t number) {
    const std::string lease = absl::StrCat("trial_id: ", newest_ - number % 8);
    const std::string trial =
        absl::StrCat(lease, " metrics { key: 'other' value: ", number * 5 % 7, "}");
    const std::string worker = absl::StrCat("worker: 'w", number % 2, "' ");
    switch (verb) {
      case 'a':
        return Exchange(absl::StrCat(worker, "count: ", number % 8));
      case 'v':
        return Exchange(absl::StrCat("results {", trial, " value: ", number / 8, "}"));
      case 'o':
        return Exchange(absl::StrCat("results {", trial, " value: ", kOddValues[number / 32], "}"));
      case 'c':
        return Exchange(absl::StrCat("results {", trial, " value: ", number % 5,
                                     " constraints: ", kOddValues[number / 32], "}"));
      case 'f':
        return Exchange("results {" + trial + " failure: 'no' }");
      case 'i':
        return Exchange("results {" + trial + " interruption: 'no' }");
      case 'p':
        return Report(newest_ - (number % 8), absl::StrCat(number / 8));
      case 'q':
        return Report(newest_ - (number % 8), kOddValues[number / 32]);
      case 'h':
        has_guesses_ = true;
        return Exchange(absl::StrCat("results {", trial, " stopped_early: ", number / 8 % 2,
                                     " attempt: ", number / 16 % 3, " value: ", number / 64,
                                     " measurements { step: ", number, " value: 1 } }"));
      case 'l':
        return Send(&Service::RenewLeases, "session_id: 's' leases {" + lease + "}");
      case 'g':
        return Send(&Service::ReleaseLeases, "session_id: 's' " + worker);
      case 'm':
        return Import(newest_ - number % 8, number / 8);
      case 'e':
        return Enqueue(newest_ - (number % 8), number / 8);
      case 'x':
        return Retract(newest_ - (number % 8));
      case 's':
        return Send(&Service::UpdateSession,
                    absl::StrCat("session { id: 's' budget { max_stall: ", number % 16, "} ",
                                 "labels { key: 'k' value: '", number, "' } } ",
                                 "update_mask { paths: ['budget.max_stall', 'labels.k'] }"));
      case 'b':
        return Send(&Service::UpdateSession,
                    absl::StrCat("session { id: 's' paused: ", number > 200,
                                 " budget { max_evaluations: ", number % 64, "} } ",
                                 "update_mask { paths: ['paused', 'budget'] }"));
      case 'd':
        return Send(&Service::GetDistribution, "session_id: 's'");
      case 't':
        now_ += absl::Seconds(number);
        return;
      case 'r':
        return Restart();
      default:
        return;
    }
  }

  void Check() {
    for (Service* service : {&steady_, &*restarted_}) {
      if (has_diverged_ && service != &steady_) continue;
      const std::string complaint = server::Audit(*service, "s", told_);
      Require(complaint.empty(), complaint);
      CheckFront(*service);
      CheckCurves(*service);
    }
  }

 private:
  static std::vector<v1::Trial> TrialsOf(Service& service) {
    const v1::ListTrialsResponse page = Must(
        service.ListTrials(FromText<v1::ListTrialsRequest>("session_id: 's' page_size: 1000")));
    return {page.trials().begin(), page.trials().end()};
  }

  static void CheckCurves(Service& service) {
    const v1::Curves curves =
        Must(service.GetCurves(FromText<v1::GetCurvesRequest>("session_id: 's'")));
    for (const v1::Curve& curve : curves.curves()) {
      const auto& steps = curve.steps();
      Require(
          !steps.empty() && steps.size() == curve.values_size() &&
              std::adjacent_find(steps.begin(), steps.end(), std::greater_equal()) == steps.end(),
          "a curve's steps do not rise");
    }
    const std::vector<v1::Trial> trials = TrialsOf(service);
    int64_t stopped = 0;
    for (const v1::Trial& trial : trials) {
      if (!trial.stopped_early()) continue;
      stopped += trial.state() == v1::TRIAL_STATE_COMPLETED ? 1 : 0;
      Require(!trial.has_value() && !trial.feasible() && std::isfinite(trial.estimated_value()) &&
                  trial.id() != curves.progress().best_trial_id(),
              "a stopped trial passes for a full one");
    }
    Require(trials.size() == 1000 || stopped == curves.progress().curves().stopped_early(),
            "the stopped trials differ from their count");
  }

  // A referee that is loaded after a restart sees the trials in another order, and may judge them
  // otherwise. From then on the two searches need not agree.
  template <typename Response>
  void NoteDivergence(const absl::StatusOr<Response>& answer,
                      const absl::StatusOr<Response>& twin) {
    if (!has_guesses_ || has_diverged_ || !answer.ok() || !twin.ok()) return;
    if constexpr (std::is_same_v<Response, v1::ReportMeasurementsResponse>) {
      Require(answer->lost() == twin->lost(), "a restart changed who holds a trial");
      has_diverged_ = answer->stop() != twin->stop();
    } else {
      const auto same_guess = [](const v1::Trial& left, const v1::Trial& right) {
        return left.has_estimated_value() == right.has_estimated_value() &&
               left.estimated_value() == right.estimated_value();
      };
      const std::vector<v1::Trial> left = TrialsOf(steady_);
      const std::vector<v1::Trial> right = TrialsOf(*restarted_);
      const auto [first, second] = std::ranges::mismatch(left, right, same_guess);
      has_diverged_ = first != left.end() && second != right.end();
    }
  }

  // Compares the front of two objectives without noise with its definition.
  void CheckFront(Service& service) const {
    const v1::Spec spec = Must(service.GetSession(get_)).spec();
    if (spec.objectives_size() < 2 || spec.noisy()) return;
    const v1::ListTrialsResponse feasible = Must(service.ListTrials(FromText<v1::ListTrialsRequest>(
        "session_id: 's' page_size: 1000 filter: 'feasible = true'")));
    if (!feasible.next_page_token().empty()) return;
    const auto values = [](const v1::Trial& trial) {
      return Values{trial.value(), -trial.metrics().at("other")};
    };
    std::set<int64_t> expected;
    for (const v1::Trial& trial : feasible.trials()) {
      const auto dominates = [&](const v1::Trial& other) {
        return Dominates(values(other), values(trial));
      };
      if (std::ranges::none_of(feasible.trials(), dominates)) expected.insert(trial.id());
    }
    const v1::Front front =
        Must(service.GetFront(FromText<v1::GetFrontRequest>("session_id: 's'")));
    std::set<int64_t> reported;
    for (const v1::FrontMember& member : front.members()) reported.insert(member.trial().id());
    Require(reported == expected, "the front is not that of the trials");
  }

  template <typename Request, typename Response>
  using Method = absl::StatusOr<Response> (Service::*)(const Request&);

  template <typename Request, typename Response>
  absl::StatusOr<Response> Call(Method<Request, Response> method, const std::string& text) {
    const auto request = FromText<Request>(text);
    const int64_t revision = Revision();
    absl::StatusOr<Response> answer = (steady_.*method)(request);
    const absl::StatusOr<Response> twin = (*restarted_.*method)(request);
    NoteDivergence(answer, twin);
    Require(has_diverged_ || answer.status() == twin.status(),
            "a restart changed the verdict on " + text);
    Require(!absl::IsInternal(answer.status()) && !absl::IsDataLoss(answer.status()) &&
                !absl::IsUnavailable(answer.status()),
            answer.status().ToString());
    Require(answer.ok() || Revision() == revision, "a refused call changed something: " + text);
    if constexpr (std::is_same_v<Response, v1::TellAndAskResponse>) {
      if (!answer.ok()) return answer;
      Require(
          has_diverged_ || std::ranges::equal(answer->trials(), twin->trials(), SameButForTickets),
          "a restart changed the trials");
      // A call that changed nothing leaves no receipt.
      Require(Revision() == revision ||
                  MessageDifferencer::Equals(*answer, Must((steady_.*method)(request))),
              "a repeated call got another answer");
    }
    return answer;
  }

  template <typename Request, typename Response>
  void Send(Method<Request, Response> method, const std::string& text) {
    Call(method, text).IgnoreError();
  }

  void Exchange(const std::string& fields) {
    const std::string text = absl::StrCat("session_id: 's' request_id: '", ++calls_, "' ", fields);
    const absl::StatusOr<v1::TellAndAskResponse> answer = Call(&Service::TellAndAsk, text);
    if (!answer.ok()) return;
    for (const v1::Acknowledgement& answered : answer->acknowledgements()) {
      if (answered.state() != v1::TRIAL_STATE_COMPLETED || answered.repeated()) continue;
      // Its result was partial, or is a full one that another trial now holds.
      if (GetTrial(answered.trial_id())->stopped_early()) continue;
      const double value = FromText<v1::TellAndAskRequest>(text).results(0).value();
      Require(told_.emplace(answered.trial_id(), value).second, "a trial took two results");
      Require(!retracted_.contains(answered.trial_id()), "a retracted trial took a result");
    }
    for (const v1::Trial& trial : answer->trials()) {
      Require(!told_.contains(trial.id()), "a completed trial went out again");
      Require(!retracted_.contains(trial.id()), "a retracted trial went out again");
      newest_ = std::max(newest_, trial.id());
    }
    const v1::Budget budget = Must(steady_.GetSession(get_)).budget();
    const v1::Progress& progress = answer->progress();
    Require(answer->trials().empty() || !budget.has_max_evaluations() ||
                progress.evaluations() + progress.running() <= budget.max_evaluations(),
            "a trial went out past the budget");
  }

  absl::StatusOr<v1::Trial> GetTrial(int64_t id) {
    return steady_.GetTrial(
        FromText<v1::GetTrialRequest>(absl::StrCat("session_id: 's' trial_id: ", id)));
  }

  // Reports the trial's next step.
  void Report(int64_t id, const std::string& value) {
    has_guesses_ = true;
    const double step = GetTrial(id).value_or(v1::Trial()).last_measurement().step() + 1;
    const std::string text = absl::StrCat("session_id: 's' trial_id: ", id,
                                          " measurements { step: ", step, " value: ", value, "}");
    const auto answer = Call(&Service::ReportMeasurements, text);
    if (!answer.ok()) return;
    Require(MessageDifferencer::Equals(*answer, Must(Call(&Service::ReportMeasurements, text))),
            "a repeated report got another answer");
  }

  // The point of an earlier trial, with another value.
  void Import(int64_t id, int value) {
    const auto known = GetTrial(id);
    if (!known.ok()) return;
    v1::ImportedTrial trial;
    *trial.mutable_params() = known->params();
    trial.mutable_result()->set_value(value);
    (*trial.mutable_result()->mutable_metrics())["other"] = value % 3;
    Send(&Service::ImportTrials, "session_id: 's' trials {" + trial.ShortDebugString() + "}");
  }

  // The point of an earlier trial, twice. Unless `change` is 0, its first real number is moved.
  void Enqueue(int64_t id, int change) {
    const auto known = GetTrial(id);
    if (!known.ok()) return;
    v1::Design design;
    *design.mutable_params() = known->params();
    v1::Value& value = design.mutable_params()->at("x");
    if (change > 0 && value.has_real()) value.set_real(change / 16.0);
    if (change > 0 && value.has_array()) value.mutable_array()->set_values(0, change / 4.0);
    const std::string entry = " designs {" + design.ShortDebugString() + "}";
    Send(&Service::EnqueueTrials,
         absl::StrCat("session_id: 's' only_missing: ", change % 2, entry, entry));
  }

  void Retract(int64_t id) {
    const absl::StatusOr<v1::RetractTrialsResponse> answer = Call(
        &Service::RetractTrials, absl::StrCat("session_id: 's' reason: 'wrong' trial_ids: ", id));
    if (!answer.ok()) return;
    told_.erase(id);
    retracted_.insert(id);
    Require(answer->progress().best_trial_id() != id, "a retracted trial stayed the best");
  }

  void Restart() {
    // A restart prolongs the leases. First, or the shutdown would expire some on one side only.
    clock_.NoteStall();
    restarted_.emplace(*restarted_store_, clock_);
  }

  int64_t Revision() {
    return steady_.GetSession(get_).value_or(v1::Session()).progress().revision();
  }

  const v1::GetSessionRequest get_ = FromText<v1::GetSessionRequest>("session_id: 's'");
  absl::Time now_ = absl::FromUnixSeconds(1'700'000'000);
  server::Clock clock_{[this] { return now_; }};
  std::unique_ptr<server::Store> steady_store_ = server::NewMemoryStore();
  std::unique_ptr<server::Store> restarted_store_ = server::NewMemoryStore();
  Service steady_{*steady_store_, clock_};
  std::optional<Service> restarted_{std::in_place, *restarted_store_, clock_};
  server::Told told_;
  std::set<int64_t> retracted_;
  int64_t newest_ = 0;
  int calls_ = 0;
  bool has_guesses_ = false;  // Whether a referee may have been at work.
  bool has_diverged_ = false;
};

}  // namespace

// Three bytes choose the algorithm, the space and the settings. Each further two are a call.
absl::Status Requests(const std::string& input) {
  if (input.size() < 3) return absl::InvalidArgumentError("too short");
  spdlog::set_level(spdlog::level::off);
  const auto byte = [&input](size_t index) { return static_cast<uint8_t>(input[index]); };
  const bool seeks_front = byte(2) / 4 % 2 == 1;
  std::vector<std::string> algorithms = AlgorithmNames(seeks_front ? 2 : 1);
  algorithms.insert(algorithms.begin(), "auto");
  Twins twins;
  absl::Status created = twins.Create(absl::StrCat(
      kSpaces[byte(1) % kSpaces.size()], " seed: 1 max_attempts: 2 algorithm: '",
      algorithms[(byte(0) ^ 'A') % algorithms.size()], "' noisy: ", byte(2) % 2, " schedule: ",
      1 + byte(2) / 2 % 2, " stop_early: ", byte(2) / 8 % 2, seeks_front ? kTwoObjectives : ""));
  if (!created.ok()) return created;
  for (size_t i = 3; i + 1 < input.size(); i += 2) twins.Step(input[i], byte(i + 1));
  twins.Check();
  return absl::OkStatus();
}

}  // namespace natgrad::fuzz
