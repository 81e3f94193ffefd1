#include "client/cpp/client.h"

#include <future>
#include <set>

#include "absl/time/clock.h"
#include "client/cpp/space.h"
#include "client/cpp/trial.h"
#include "client/worker/process/event.h"
#include "client/worker/process/files.h"
#include "server/server.h"
#include "tests/support/status_matchers.h"

namespace natgrad::client {
namespace {

using absl::StatusCode;
using ::testing::AllOf;
using ::testing::AnyOf;
using ::testing::Each;
using ::testing::SizeIs;

v1::Spec Line() {
  v1::Spec spec = MakeSpec({Real("x", -5, 5)});
  spec.set_seed(1);
  return spec;
}

v1::Budget Evaluations(int count) {
  v1::Budget budget;
  budget.set_max_evaluations(count);
  return budget;
}

class ClientTest : public ::testing::Test {
 protected:
  ClientTest() { StartServer(); }

  void StartServer() {
    server_ =
        Unwrap(server::Server::Start({.listen = address_, .store = {.data = folder_.path()}}));
    address_ = server_->address();
  }

  Client Connect(ClientOptions options = {}) const {
    return Unwrap(Client::Connect(address_, std::move(options)));
  }

  // A client that sets `outage_` when it finds the server gone.
  Client ConnectWatching() {
    return Connect({.on_outage = [this](const absl::Status&) { outage_.Set(); }});
  }

  const worker::ScratchFolder folder_ = Unwrap(worker::ScratchFolder::Create());
  std::string address_ = "127.0.0.1:0";
  std::unique_ptr<server::Server> server_;
  worker::Event outage_;
};

TEST_F(ClientTest, EnqueuesDrawsAndRetractsAResult) {
  v1::Spec spec = Line();
  spec.set_noisy(true);
  const Session session = Unwrap(Connect().CreateSession("s", spec));
  v1::Design design;
  (*design.mutable_params())["x"].set_real(2);
  EXPECT_EQ(Unwrap(session.Enqueue({design})).progress().queued(), 1);
  EXPECT_EQ(Unwrap(session.Enqueue({design}, Draws::kOnlyMissing)).progress().queued(), 1);
  EXPECT_EQ(Unwrap(session.Enqueue({design})).progress().queued(), 2);

  const v1::Trial trial = Unwrap(session.Ask()).trials(0);
  EXPECT_EQ(Unwrap(GetReal(trial, "x")), 2);
  Unwrap(session.Tell({Success(trial, 0.5)}));
  EXPECT_FALSE(Unwrap(session.Retract({trial.id()}, "a wrong mesh")).progress().has_best_value());
  EXPECT_EQ(Unwrap(session.GetTrial(trial.id())).reason(), "a wrong mesh");
}

TEST_F(ClientTest, DeclaresRulesDerivedValuesMixturesAndConditions) {
  const v1::Spec spec =
      MakeSpec({Mixture("blend", 2, {0.2}), When("blend[0] > 0.5", Real("heat", 1, 2))},
               {.rules = {"blend[0] <= 0.7"},
                .derived = {{"twice", "2 * blend[0]"}, {"sum", "value + twice"}}});
  const Session session = Unwrap(Connect().CreateSession("s", spec));
  for (int i = 0; i < 6; ++i) {
    const v1::Trial trial = Unwrap(session.Ask()).trials(0);
    const std::vector<double> blend = Unwrap(GetArray(trial, "blend"));
    EXPECT_NEAR(blend[0] + blend[1], 1, 1e-12);
    EXPECT_GE(blend[0], 0.2);
    EXPECT_LE(blend[0], 0.7);
    EXPECT_EQ(IsActive(trial, "heat"), blend[0] > 0.5);
    EXPECT_EQ(Unwrap(GetDerived(trial, "twice")), 2 * blend[0]);
    EXPECT_FALSE(GetDerived(trial, "sum").ok());
    Unwrap(session.Tell({Success(trial, i)}));
    EXPECT_EQ(Unwrap(GetDerived(Unwrap(session.GetTrial(trial.id())), "sum")), i + 2 * blend[0]);
  }
}

TEST_F(ClientTest, ReadsAFrontOfSeveralPagesAndASpreadOfIt) {
  v1::Spec spec = WithObjectives(Line(), {Minimize("cost"), Maximize("gain", 100)});
  spec.set_algorithm("random");
  const Session session = Unwrap(Connect().CreateSession("s", spec));
  constexpr int kMembers = 1005;
  std::vector<v1::ImportedTrial> trials(kMembers);
  for (int i = 0; i < kMembers; ++i) {
    (*trials[i].mutable_params())["x"] = MakeValue(i / 1000.0);
    *trials[i].mutable_result() = Success({}, {{"cost", i}, {"gain", i}});
  }
  Unwrap(session.ImportTrials(trials));

  const v1::Front front = Unwrap(session.GetFront());
  ASSERT_THAT(front.members(), SizeIs(kMembers));
  for (int i = 0; i < kMembers; ++i) {
    EXPECT_THAT(front.members(i).values(), ::testing::ElementsAre(i, i));
    EXPECT_EQ(front.members(i).beyond_thresholds(), i < 100);
  }
  EXPECT_GT(front.hypervolume(), 0);
  const v1::Front spread = Unwrap(session.GetFrontSpread(5));
  EXPECT_THAT(spread.members(), SizeIs(5));
  EXPECT_EQ(spread.size(), kMembers);
}

TEST_F(ClientTest, GetsImportancesAndItsOwnRole) {
  const Client client = Connect();
  EXPECT_EQ(Unwrap(client.GetCaller()).role(), v1::ROLE_ADMIN);
  v1::Spec spec = MakeSpec({Real("a", 0, 1), Real("b", 0, 1)});
  spec.set_algorithm("sobol");
  spec.set_seed(1);
  const Session session = Unwrap(client.CreateSession("s", spec));
  const v1::AskResponse asked = Unwrap(session.Ask(32));
  std::vector<v1::Result> results;
  for (const v1::Trial& trial : asked.trials()) {
    const double a = Unwrap(GetReal(trial, "a"));
    results.push_back(Success(trial, a, {{"other", Unwrap(GetReal(trial, "b"))}}));
  }
  Unwrap(session.Tell(results));

  const v1::Importance importance =
      Unwrap(session.GetImportance({.metric = "other", .trial_id = 3, .contours = {{"a", "b"}}}));
  ASSERT_THAT(importance.whole().effects(), SizeIs(2));
  EXPECT_EQ(importance.whole().effects(0).name(), "b");
  EXPECT_EQ(importance.trial_id(), 3);
  EXPECT_THAT(importance.contours(), SizeIs(1));
  EXPECT_EQ(session.GetImportance({.time_limit = absl::ZeroDuration()}).status().code(),
            StatusCode::kDeadlineExceeded);
}

TEST_F(ClientTest, ChangesOnlyTheLabelsThatItNames) {
  const Client client = Connect();
  const Session session =
      Unwrap(client.CreateSession("s", Line(), {}, {{"team", "rf"}, {"draft", "yes"}}));
  const v1::Session state =
      Unwrap(session.Update({.labels = {{"stage", "layout"}, {"draft", std::nullopt}}}));
  EXPECT_EQ(Labels(state.labels().begin(), state.labels().end()),
            (Labels{{"stage", "layout"}, {"team", "rf"}}));
  EXPECT_THAT(Unwrap(client.ListSessions("labels.team = rf")), SizeIs(1));
}

TEST_F(ClientTest, ExportsAFileAndStopsAtTheFirstFailureToWrite) {
  const Session session = Unwrap(Connect().CreateSession("s", Line()));
  const v1::AskResponse asked = Unwrap(session.Ask(2));
  Unwrap(session.Tell({Success(asked.trials(0), 0.5), Success(asked.trials(1), 1.5)}));
  std::string file;
  const auto append = [&file](std::string_view bytes) {
    file += bytes;
    return absl::OkStatus();
  };
  EXPECT_EQ(session.Export(append, {.format = v1::EXPORT_FORMAT_JSONL, .filter = "value > 1"}),
            absl::OkStatus());
  EXPECT_THAT(file, ::testing::StartsWith(R"({"id":2,"state":"completed","value":1.5,)"));

  // The writer's own error must not be taken for an outage, and be tried again.
  const absl::Status full = absl::UnavailableError("the disk is full");
  int writes = 0;
  const auto fail = [&](std::string_view) { return ++writes == 1 ? full : absl::OkStatus(); };
  EXPECT_EQ(session.Export(fail), full);
  EXPECT_EQ(writes, 1);
}

TEST_F(ClientTest, ReadsMatricesAndTellsGradients) {
  v1::Spec spec = MakeSpec({Real("x", -5, 5), Sphere("v", 3), Torus("a", 2), Rotation("r", 3),
                            RigidMotion("pose", 2), Spd("c", 2), FixedRank("m", 3, 2, 1),
                            Stiefel("frame", 4, 2), Grassmann("plane", 4, 2)});
  *spec.mutable_parameters(4)->mutable_initial() =
      MakeArray(std::vector<double>{1, 0, 7, 0, 1, 8, 0, 0, 1}, 3);
  const Session session = Unwrap(Connect().CreateSession("curved", spec, Evaluations(5)));
  const v1::Trial trial = Unwrap(session.Ask(1)).trials(0);
  EXPECT_EQ(Unwrap(GetMatrix(trial, "pose")), (Matrix{{1, 0, 7}, {0, 1, 8}, {0, 0, 1}}));
  EXPECT_THAT(Unwrap(GetMatrix(trial, "m")), AllOf(SizeIs(3), Each(SizeIs(2))));
  EXPECT_THAT(GetMatrix(trial, "v"), IsFieldError("v", "not a matrix"));

  v1::Result result = Success(trial, 1.0);
  AddDerivative(result, "x", 2);
  EXPECT_THAT(session.Tell({result}), IsFieldError("results[0].gradient[\"v\"]", "is required"));
  for (const auto& [name, value] : trial.params()) {
    if (IsArray(value)) AddDerivatives(result, name, Elements(value));
  }
  Unwrap(session.Tell({result}));
  EXPECT_EQ(MatrixRows(Unwrap(session.GetTrial(trial.id())).gradient().at("frame")),
            Unwrap(GetMatrix(trial, "frame")));
}

TEST_F(ClientTest, ThreadsShareASessionAndMeetItsBudgetExactly) {
  const Session session = Unwrap(Connect().CreateSession("line", Line(), Evaluations(100)));
  const auto work = [&] {
    int count = 0;
    while (!session.done()) {
      const v1::AskResponse answer = Unwrap(session.Ask(3));
      absl::SleepFor(RetryDelay(answer));
      for (const v1::Trial& trial : answer.trials()) {
        Unwrap(session.Tell({Success(trial, std::abs(Unwrap(GetReal(trial, "x")) - 1))}));
        ++count;
      }
    }
    return count;
  };
  std::future<int> other = std::async(std::launch::async, work);
  const int own = work();
  EXPECT_EQ(own + other.get(), 100);
  EXPECT_NEAR(Unwrap(GetReal(Unwrap(session.Get()).best_trial(), "x")), 1, 0.5);

  Unwrap(session.Update({.budget = Evaluations(101)}));
  EXPECT_FALSE(session.done());
}

TEST_F(ClientTest, AHandleDoesNotReachTheSessionThatTookItsName) {
  const Client client = Connect();
  const Session old = Unwrap(client.CreateSession("line", Line()));
  const v1::Trial trial = Unwrap(old.Ask()).trials(0);
  ASSERT_THAT(client.DeleteSession("line"), IsOk());
  Unwrap(Unwrap(client.CreateSession("line", Line())).Ask());
  const absl::Status told = old.Tell({Success(trial, 1.0)}).status();
  EXPECT_EQ(told.code(), StatusCode::kNotFound);
  EXPECT_EQ(UnknownTrialIndex(told), std::nullopt);
  EXPECT_THAT(old.Get(), IsError(StatusCode::kNotFound, "was deleted"));
}

TEST_F(ClientTest, AResultWithOnlyAnIdDoesNotLandOnAnotherPointOfThatId) {
  const auto copy_data = [this](const std::filesystem::path& from,
                                const std::filesystem::path& to) {
    server_.reset();
    std::filesystem::remove_all(to);
    std::filesystem::copy(from, to, std::filesystem::copy_options::recursive);
    StartServer();
  };
  v1::Spec spec = Line();
  spec.set_algorithm("random");
  const Session session = Unwrap(Connect().CreateSession("line", spec));
  const worker::ScratchFolder copy = Unwrap(worker::ScratchFolder::Create());
  copy_data(folder_.path(), copy.path());
  v1::Result result;
  result.set_trial_id(Unwrap(session.Ask()).trials(0).id());
  result.set_value(1);

  copy_data(copy.path(), folder_.path());
  const Session other = Unwrap(Connect().OpenSession("line"));
  v1::ImportedTrial imported;
  (*imported.mutable_params())["x"] = MakeValue(4.5);
  imported.mutable_result()->set_value(2);
  ASSERT_EQ(Unwrap(other.ImportTrials({imported})).acknowledgements(0).trial_id(),
            result.trial_id());
  EXPECT_EQ(UnknownTrialIndex(session.Tell({result}).status()), 0);
}

TEST_F(ClientTest, ForksByChangesOrIntoAWholeSession) {
  const Session source = Unwrap(Connect().CreateSession("line", Line()));
  std::vector<v1::ImportedTrial> trials(2);
  for (int i = 0; i < 2; ++i) {
    (*trials[i].mutable_params())["x"] = MakeValue(4.0 * i);
    trials[i].mutable_result()->set_value(i);
  }
  Unwrap(source.ImportTrials(trials));

  v1::SessionChanges changes;
  changes.set_id("narrow");
  v1::BoundsChange& bounds = *changes.add_bounds();
  bounds.set_parameter("x");
  bounds.set_upper(1);
  const v1::ForkSessionResponse first = Unwrap(source.Fork(changes));
  EXPECT_EQ(first.added(), 1);
  ASSERT_THAT(first.left_out(), SizeIs(1));
  EXPECT_EQ(first.left_out(0).cause(), v1::LEFT_OUT_CAUSE_PARAMETER_DOES_NOT_FIT);

  const v1::ForkSessionResponse again = Unwrap(source.Fork(first.session()));
  EXPECT_EQ(again.added(), 0);
  EXPECT_EQ(again.already_present(), 1);

  ASSERT_TRUE(Connect().DeleteSession("line").ok());
  Unwrap(Connect().CreateSession("line", Line()));
  EXPECT_EQ(source.Fork(changes).status().code(), StatusCode::kNotFound);
}

TEST_F(ClientTest, AnalyzesAPolynomialButNoSessionWithoutAModel) {
  const Client client = Connect();
  v1::AnalyzeRequest request;
  request.set_polynomial("a b + b c + a c");
  EXPECT_EQ(Unwrap(client.Analyze(request)).bound().value(), -1);

  Unwrap(client.CreateSession("line", Line()));
  request.set_session_id("line");
  EXPECT_THAT(client.Analyze(request),
              IsError(StatusCode::kFailedPrecondition, "no learned model"));
}

TEST_F(ClientTest, ReadsEveryKindOfValue) {
  v1::Spec spec =
      MakeSpec({LogReal("r", 2, 2), Integer("n", 3, 3), Choice("c", {"a", "b"}),
                Ordinal("o", {false, true}), Vector("v", 2), Spins("s", 9), Bits("b", 17)});
  spec.set_algorithm("random");
  const v1::Trial trial = Unwrap(Unwrap(Connect().CreateSession("all", spec)).Ask()).trials(0);
  EXPECT_EQ(Unwrap(GetReal(trial, "r")), 2);
  EXPECT_EQ(Unwrap(GetInteger(trial, "n")), 3);
  EXPECT_THAT(Unwrap(GetText(trial, "c")), AnyOf("a", "b"));
  EXPECT_THAT(GetBoolean(trial, "o"), IsOk());
  EXPECT_THAT(Unwrap(GetArray(trial, "v")), SizeIs(2));
  EXPECT_THAT(Unwrap(GetArray(trial, "s")), AllOf(SizeIs(9), Each(AnyOf(-1, 1))));
  EXPECT_THAT(Unwrap(GetArray(trial, "b")), AllOf(SizeIs(17), Each(AnyOf(0, 1))));
  EXPECT_THAT(GetReal(trial, "c"), IsFieldError("c", "not a number"));
  EXPECT_THAT(GetArray(trial, "w"), IsFieldError("w", "no such parameter"));
}

TEST_F(ClientTest, ErrorsCarryTheField) {
  EXPECT_THAT(Connect().CreateSession("bad", MakeSpec({Real("x", 0, 1), LogReal("y", 0, 1)})),
              IsFieldError("session.spec.parameters[1].real.lower", ""));
  EXPECT_THAT(Connect().OpenSession("absent"), IsError(StatusCode::kNotFound, "absent"));
  EXPECT_THAT(Connect().DeleteSession("absent"), IsError(StatusCode::kNotFound, "absent"));
  EXPECT_THAT(Client::Connect(address_, {.token = "a\nb"}), IsFieldError("token", "printable"));
}

TEST_F(ClientTest, AnyBytesMakeAReason) {
  const Session session = Unwrap(Connect().CreateSession("line", Line()));
  const v1::Trial trial = Unwrap(session.Ask()).trials(0);
  std::string reason = "\xff";
  for (int i = 0; i < 10'000; ++i) reason += "\u00b5";
  Unwrap(session.Tell({Failure(trial, reason)}));
  EXPECT_THAT(Unwrap(session.GetTrial(trial.id())).reason(),
              AllOf(SizeIs(16 << 10), ::testing::StartsWith("?\u00b5")));
}

TEST_F(ClientTest, VisitsTrialsAcrossPages) {
  const Session session = Unwrap(Connect().CreateSession("line", Line()));
  std::vector<v1::ImportedTrial> trials(2500);
  for (int i = 0; i < trials.size(); ++i) {
    (*trials[i].mutable_params())["x"] = MakeValue(i / 1000.0);
    trials[i].mutable_result()->set_value(i);
  }
  Unwrap(session.ImportTrials(trials));
  std::set<double> values;
  const auto collect = [&](const v1::Trial& trial) {
    values.insert(trial.value());
    return absl::OkStatus();
  };
  EXPECT_THAT(session.ForEachTrial(collect, "value >= 100"), IsOk());
  EXPECT_THAT(values, SizeIs(2400));
}

TEST_F(ClientTest, FitsAMeanWithItsStandardError) {
  const Session session = Unwrap(Connect().CreateSession("line", Line()));
  std::vector<v1::ImportedTrial> trials;
  for (const double x : {1.0, 0.9, 1.1, 0.5, 1.3, 2.0}) {
    (*trials.emplace_back().mutable_params())["x"] = MakeValue(x);
    *trials.back().mutable_result() = Fit({}, std::vector{x - 0.5, x - 1.5});
  }
  Unwrap(session.ImportTrials(trials));
  EXPECT_EQ(Unwrap(session.Get()).progress().best_value(), 0.5);
  EXPECT_NEAR(Unwrap(session.GetUncertainty()).variables(0).standard_error(), 0.5, 1e-6);
}

TEST_F(ClientTest, RenewsALeaseInTheBackground) {
  v1::Spec spec = Line();
  spec.mutable_lease_duration()->set_seconds(1);
  const Session session = Unwrap(Connect().CreateSession("line", spec));
  const v1::Trial trial = Unwrap(session.Ask()).trials(0);
  const auto expiry = [&] { return Unwrap(session.GetTrial(trial.id())).lease_expire_time(); };
  const int64_t first_expiry = trial.lease_expire_time().seconds();
  for (int i = 0; i < 200 && expiry().seconds() <= first_expiry; ++i) {
    absl::SleepFor(absl::Milliseconds(50));
  }
  EXPECT_GT(expiry().seconds(), first_expiry);
}

TEST_F(ClientTest, ReportsACurveAndTellsItStopped) {
  const Session session = Unwrap(Connect().CreateSession("s", WithEarlyStopping(Line())));
  EXPECT_TRUE(Unwrap(session.Get()).spec().stop_early());
  const v1::Trial trial = Unwrap(session.Ask()).trials(0);
  EXPECT_FALSE(Unwrap(session.ShouldStop(trial, 1, 9)));
  Unwrap(session.ReportMeasurements(trial, {MakeMeasurement(2, 8), MakeMeasurement(3, 7)}));
  EXPECT_THAT(session.ShouldStop(trial, -1, 0), IsError(StatusCode::kInvalidArgument, "step"));
  EXPECT_FALSE(
      Unwrap(session.Tell({StoppedEarly(trial, {{"mass", 2}})})).progress().has_best_value());
  EXPECT_TRUE(Unwrap(session.ShouldStop(trial, 4, 6)));

  const v1::Curve curve = Unwrap(session.GetCurves()).curves(0);
  EXPECT_TRUE(curve.stopped_early());
  EXPECT_THAT(curve.values(), ::testing::ElementsAre(9, 8, 7));
  EXPECT_THAT(Unwrap(session.GetCurves({trial.id()}, 2)).curves(0).steps(),
              ::testing::ElementsAre(1, 3));
  EXPECT_EQ(Unwrap(session.GetTrial(trial.id())).metrics().at("mass"), 2);
}

TEST_F(ClientTest, AnOutageDoesNotHoldUpAnEvaluationThatAsksWhetherToStop) {
  const Session session =
      Unwrap(Connect({.retry_timeout = absl::InfiniteDuration()}).CreateSession("s", Line()));
  const v1::Trial trial = Unwrap(session.Ask()).trials(0);
  server_.reset();
  EXPECT_FALSE(Unwrap(session.ShouldStop(trial, 1, 9)));
}

TEST_F(ClientTest, TellsThroughARestart) {
  const Session session = Unwrap(ConnectWatching().CreateSession("line", Line()));
  const v1::Trial trial = Unwrap(session.Ask()).trials(0);
  server_.reset();
  auto told =
      std::async(std::launch::async, [&] { return session.TellAndAsk({Success(trial, 4)}); });
  outage_.Wait();
  StartServer();
  const v1::Progress progress = Unwrap(told.get()).progress();
  EXPECT_EQ(progress.completed(), 1);
  EXPECT_EQ(progress.running(), 1);
}

TEST_F(ClientTest, AnOutageEndsInAnErrorOrByClosing) {
  const Client impatient = Connect({.retry_timeout = absl::Milliseconds(50)});
  const Client patient = ConnectWatching();
  server_.reset();
  EXPECT_THAT(impatient.ListSessions(), IsError(StatusCode::kUnavailable, address_));
  auto listed = std::async(std::launch::async, [&] { return patient.ListSessions(); });
  outage_.Wait();
  patient.Close();
  EXPECT_THAT(listed.get(), IsError(StatusCode::kCancelled, "closed"));
}

TEST_F(ClientTest, FirstContactIsNotRetried) {
  server_.reset();
  EXPECT_THAT(Client::Connect(address_, {.connect_timeout = absl::Hours(1)}),
              IsError(StatusCode::kUnavailable, "no natgrad server answers at " + address_));
}

}  // namespace
}  // namespace natgrad::client
