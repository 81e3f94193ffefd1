// Plays many workers on one thread, each with its own connection, and prints what it measured as
// JSON. They minimize Rastrigin's function with cma-es. The first failed call ends it with 1.
#include <grpcpp/alarm.h>
#include <grpcpp/grpcpp.h>

#include <algorithm>
#include <cmath>
#include <coroutine>
#include <ctime>
#include <iostream>
#include <numbers>
#include <optional>
#include <string>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/random/random.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "echo.grpc.pb.h"
#include "natgrad/v1/service.grpc.pb.h"

// NOLINTBEGIN: the macro's own code.
ABSL_FLAG(std::vector<std::string>, servers, {}, "Addresses; each session's workers use them all");
ABSL_FLAG(int, server_pid, 0, "The process whose CPU time is measured; 0 is this one");
ABSL_FLAG(std::string, call, "trial", "What is repeated: trial, renewal or echo");
ABSL_FLAG(std::string, name, "load", "The start of the sessions' ids");
ABSL_FLAG(int, workers, 1, "Connections");
ABSL_FLAG(int, sessions, 1, "If there are more than workers, each worker visits several");
ABSL_FLAG(int64_t, visit, INT64_MAX, "The calls of a worker in one session");
ABSL_FLAG(int, dimension, 10, "Of the sessions' space");
ABSL_FLAG(int, batch, 1, "The trials in one call");
ABSL_FLAG(double, pause, 0, "Seconds between a worker's calls");
ABSL_FLAG(int64_t, warm_up, 0, "Calls before the measurement");
ABSL_FLAG(int64_t, calls, INT64_MAX, "The measurement ends after this many calls");
ABSL_FLAG(double, seconds, 1e9, "Or after this time");
// NOLINTEND

namespace natgrad::bench {
namespace {

using Stub = v1::NatgradService::Stub;

double Seconds(clockid_t clock = CLOCK_MONOTONIC) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

[[noreturn]] void Fail(const std::string& cause) {
  std::cerr << cause << '\n';
  std::_Exit(1);
}

// As long as the clients' ids.
std::string NewRequestId() {
  static absl::BitGen random;
  return absl::StrCat(absl::Hex(random(), absl::kZeroPad16), absl::Hex(random(), absl::kZeroPad16));
}

std::shared_ptr<grpc::Channel> Connect(const std::string& address) {
  grpc::ChannelArguments arguments;
  // Or all channels would share one connection.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

// Counts and times the calls between the warm-up and the end.
class Meter {
 public:
  Meter() {
    if (clock_getcpuclockid(absl::GetFlag(FLAGS_server_pid), &server_clock_) != 0) {
      Fail("the server's CPU time cannot be read");
    }
    start_ = Now();
  }

  bool ended() const { return end_.has_value(); }

  void CountCall(double sent) {
    if (ended()) return;
    if (warm_up_ > 0) {
      if (--warm_up_ == 0) start_ = Now();
      return;
    }
    const double now = Seconds();
    latencies_.push_back(now - sent);
    if (latencies_.size() == calls_ || now - start_.wall >= seconds_) end_ = Now();
  }

  void NoteProgress(const v1::Progress& progress) {
    completed_ = std::max(completed_, progress.completed());
  }

  std::string Json() {
    if (latencies_.empty()) Fail("no call was measured");
    const Moment end = end_.value_or(Now());
    std::ranges::sort(latencies_);
    const size_t calls = latencies_.size();
    return absl::StrFormat(
        R"({"calls": %d, "seconds": %f, "server_cpu": %f, "end": %f, "completed": %d, )"
        R"("median": %f, "p99": %f, "slowest": %f})",
        calls, end.wall - start_.wall, end.cpu - start_.cpu, end.wall, completed_,
        latencies_[calls / 2], latencies_[calls * 99 / 100], latencies_.back());
  }

 private:
  struct Moment {
    double wall = 0;
    double cpu = 0;
  };

  Moment Now() const { return {Seconds(), Seconds(server_clock_)}; }

  const int64_t calls_ = absl::GetFlag(FLAGS_calls);
  const double seconds_ = absl::GetFlag(FLAGS_seconds);
  int64_t warm_up_ = absl::GetFlag(FLAGS_warm_up);
  clockid_t server_clock_{};
  Moment start_;
  std::optional<Moment> end_;
  std::vector<double> latencies_;
  int64_t completed_ = 0;  // The most in any session.
};

// A coroutine that starts at once. Its address is its tag in the completion queue.
struct Task {
  struct promise_type {  // NOLINT(readability-identifier-naming): the language's name.
    Task get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { Fail("a worker threw an exception"); }
  };
};

template <typename Response>
class Call : public std::suspend_always {
 public:
  template <typename AnyStub, typename Method, typename Request>
  Call(AnyStub& stub, Method method, const Request& request, grpc::CompletionQueue& queue) {
    context_.set_deadline(absl::ToChronoTime(absl::Now() + absl::Minutes(1)));
    reader_ = (stub.*method)(&context_, request, &queue);
  }

  void await_suspend(std::coroutine_handle<> task) {
    reader_->Finish(&response_, &status_, task.address());
  }

  Response await_resume() {
    if (!status_.ok()) Fail("a call failed: " + status_.error_message());
    return std::move(response_);
  }

 private:
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientAsyncResponseReader<Response>> reader_;
  Response response_;
  grpc::Status status_;
};

struct Pause : std::suspend_always {
  Pause(double seconds, grpc::CompletionQueue& queue) : seconds_(seconds), queue_(queue) {}

  bool await_ready() const { return seconds_ == 0; }
  void await_suspend(std::coroutine_handle<> task) {
    alarm_.Set(&queue_, absl::ToChronoTime(absl::Now() + absl::Seconds(seconds_)), task.address());
  }

 private:
  double seconds_;
  grpc::CompletionQueue& queue_;
  grpc::Alarm alarm_;
};

v1::CreateSessionRequest Creation(const std::string& id) {
  v1::CreateSessionRequest request;
  v1::Session& session = *request.mutable_session();
  session.set_id(id);
  // With a budget, cma-es restarts for as long as it lasts.
  session.mutable_budget()->set_max_evaluations(1'000'000'000);
  session.mutable_spec()->set_algorithm("cma-es");
  session.mutable_spec()->set_seed(1);
  v1::Parameter& parameter = *session.mutable_spec()->add_parameters();
  parameter.set_name("x");
  parameter.mutable_vector()->set_size(absl::GetFlag(FLAGS_dimension));
  parameter.mutable_vector()->add_lower(-5);
  parameter.mutable_vector()->add_upper(5);
  return request;
}

v1::Result Evaluate(const v1::Trial& trial) {
  double value = 0;
  for (const double x : trial.params().at("x").array().values()) {
    const double shifted = x - 1;
    value += shifted * shifted + 10 * (1 - std::cos(2 * std::numbers::pi * shifted));
  }
  v1::Result result;
  result.set_trial_id(trial.id());
  result.set_attempt(trial.attempt());
  result.set_value(value);
  return result;
}

class Fleet {
 public:
  std::string Run() {
    const std::vector<std::string> servers = absl::GetFlag(FLAGS_servers);
    if (servers.empty()) Fail("--servers is required");
    for (int worker = 0; worker < workers_; ++worker) {
      const auto channel = Connect(servers[worker / sessions_ % servers.size()]);
      ++working_;
      call_ == "echo" ? Echo(channel) : Work(channel, worker);
    }
    void* task = nullptr;
    bool ok = false;
    while (working_ > 0 && queue_.Next(&task, &ok)) {
      std::coroutine_handle<>::from_address(task).resume();
    }
    return meter_.Json();
  }

 private:
  // The payload is as long as a tell-and-ask request.
  Task Echo(std::shared_ptr<grpc::Channel> channel) {
    EchoService::Stub stub(channel);
    Payload payload;
    while (!meter_.ended()) {
      payload.set_data(NewRequestId() + NewRequestId());
      const double sent = Seconds();
      co_await Call<Payload>(stub, &EchoService::Stub::AsyncEcho, payload, queue_);
      meter_.CountCall(sent);
    }
    --working_;
  }

  Task Work(std::shared_ptr<grpc::Channel> channel, int worker) {
    Stub stub(channel);
    for (int session = worker % sessions_; session < sessions_; session += workers_) {
      v1::TellAndAskRequest request;
      request.set_session_id(absl::StrCat(absl::GetFlag(FLAGS_name), "-", session));
      request.set_worker(absl::StrCat("worker-", worker));
      request.set_count(absl::GetFlag(FLAGS_batch));
      const v1::CreateSessionRequest creation = Creation(request.session_id());
      co_await Call<v1::Session>(stub, &Stub::AsyncCreateSession, creation, queue_);

      for (int64_t left = absl::GetFlag(FLAGS_visit); left > 0 && !meter_.ended();) {
        request.set_request_id(NewRequestId());
        const double sent = Seconds();
        const v1::TellAndAskResponse answer =
            co_await Call<v1::TellAndAskResponse>(stub, &Stub::AsyncTellAndAsk, request, queue_);
        meter_.NoteProgress(answer.progress());
        request.clear_results();
        if (answer.trials().empty()) {
          if (!answer.has_retry_delay()) Fail("stopped: " + answer.progress().stop_message());
          co_await Pause(answer.retry_delay().seconds() + 1e-9 * answer.retry_delay().nanos(),
                         queue_);
          continue;
        }
        for (const v1::Trial& trial : answer.trials()) *request.add_results() = Evaluate(trial);
        --left;
        if (call_ == "trial") meter_.CountCall(sent);
        while (call_ == "renewal" && !meter_.ended()) {
          const v1::RenewLeasesRequest renewal = Renewal(request);
          const double renewed = Seconds();
          co_await Call<v1::RenewLeasesResponse>(stub, &Stub::AsyncRenewLeases, renewal, queue_);
          meter_.CountCall(renewed);
        }
        if (pause_ > 0) co_await Pause(pause_, queue_);
      }

      if (request.results().empty()) continue;
      const v1::TellRequest last = LastTell(request);
      const v1::TellResponse answer =
          co_await Call<v1::TellResponse>(stub, &Stub::AsyncTell, last, queue_);
      meter_.NoteProgress(answer.progress());
    }
    --working_;
  }

  static v1::RenewLeasesRequest Renewal(const v1::TellAndAskRequest& next) {
    v1::RenewLeasesRequest request;
    request.set_session_id(next.session_id());
    v1::Lease& lease = *request.add_leases();
    lease.set_trial_id(next.results(0).trial_id());
    lease.set_attempt(next.results(0).attempt());
    return request;
  }

  static v1::TellRequest LastTell(const v1::TellAndAskRequest& next) {
    v1::TellRequest request;
    request.set_session_id(next.session_id());
    request.set_request_id(NewRequestId());
    *request.mutable_results() = next.results();
    return request;
  }

  const std::string call_ = absl::GetFlag(FLAGS_call);
  const int workers_ = absl::GetFlag(FLAGS_workers);
  const int sessions_ = absl::GetFlag(FLAGS_sessions);
  const double pause_ = absl::GetFlag(FLAGS_pause);
  grpc::CompletionQueue queue_;
  Meter meter_;
  int working_ = 0;
};

}  // namespace
}  // namespace natgrad::bench

int main(int argc, char** argv) {
  absl::ParseCommandLine(argc, argv);
  std::cout << natgrad::bench::Fleet().Run() << '\n';
}
