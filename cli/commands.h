// The commands, each in a file of its name. flags/ fills in their arguments.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "client/cpp/options.h"
#include "server/access/options.h"

namespace natgrad::cli {

struct AnalysisArguments {
  std::optional<std::string> polynomial;
  std::optional<std::string> file;
  bool maximize = false;

  bool geometry = false;
  bool flows = false;
  bool critical_points = false;
  bool facets = false;
  bool all = false;

  std::string family;
  std::string statistics;
  bool hierarchical = false;
  std::string start_expectation;
  std::string start_natural;
  std::string parameterization;
  std::optional<double> duration;
};

struct TellArguments {
  int64_t trial = 0;
  int attempt = 0;
  std::string ticket;
  std::optional<std::string> value;
  std::vector<std::string> metrics;
  std::vector<std::string> constraints;
  std::optional<std::string> failure;
  std::optional<std::string> interruption;
  // A file of numbers, or "-" for standard input.
  std::optional<std::string> residuals;
};

struct ForkArguments {
  std::optional<std::string> name;
  std::vector<std::string> bounds;
  std::vector<std::string> constraints;
  std::optional<std::string> minimize;
  std::optional<std::string> maximize;
  std::optional<std::string> algorithm;
  std::optional<uint64_t> seed;
};

struct OperationArguments {
  std::optional<int64_t> max_sessions;
  std::optional<int64_t> max_running_trials;
  std::optional<int64_t> max_optimizer_bytes;
  std::string drain_delay = "0s";
  std::string log_format = "text";
  std::string log_level = "info";
};

// Each command reads those that it has flags for.
struct Arguments {
  // The job file, or the session's name.
  std::string job;
  std::string session;

  // Empty: neither --server nor NATGRAD_SERVER names one.
  std::string server;
  client::TlsOptions tls;
  std::optional<std::string> data;
  // Whether the command has --data, given or not.
  bool takes_data = false;
  bool json = false;

  std::optional<std::string> listen;
  std::optional<std::string> http;
  server::AccessOptions access;
  bool in_memory = false;
  std::optional<std::string> postgres;
  std::optional<int> postgres_connections;

  std::optional<int> workers;
  bool dry_run = false;
  // A number, or "best".
  std::string rerun_trial;
  std::optional<std::string> worker_name;

  std::string filter;
  std::string order_by;
  std::string format = "csv";
  std::string file;
  std::optional<std::string> output;
  bool no_wait = false;

  bool replace = false;
  bool skip_existing = false;
  bool check = false;

  std::optional<int64_t> max_evaluations;
  std::optional<double> target;
  std::optional<std::string> max_duration;
  bool no_target = false;

  AnalysisArguments analysis;
  OperationArguments operation;
  TellArguments tell;
  ForkArguments fork;
};

inline constexpr char kDefaultAddress[] = "127.0.0.1:7070";
inline constexpr int kDefaultPort = 7070;
inline constexpr char kDefaultHttp[] = "127.0.0.1:7071";
inline constexpr char kDefaultData[] = "natgrad-data";

absl::Status Serve(const Arguments& arguments);
absl::Status Run(const Arguments& arguments);
absl::Status Create(const Arguments& arguments);
absl::Status Worker(const Arguments& arguments);
absl::Status Rerun(const Arguments& arguments);
absl::Status List(const Arguments& arguments);
absl::Status Show(const Arguments& arguments);
absl::Status Watch(const Arguments& arguments);
absl::Status Report(const Arguments& arguments);
absl::Status Export(const Arguments& arguments);
absl::Status Import(const Arguments& arguments);
absl::Status Fork(const Arguments& arguments);
absl::Status Ask(const Arguments& arguments);
absl::Status Tell(const Arguments& arguments);
absl::Status Analyze(const Arguments& arguments);
absl::Status Pause(const Arguments& arguments);
absl::Status Resume(const Arguments& arguments);
absl::Status Delete(const Arguments& arguments);
absl::Status Backup(const Arguments& arguments);
absl::Status Restore(const Arguments& arguments);
absl::Status Health(const Arguments& arguments);

}  // namespace natgrad::cli
