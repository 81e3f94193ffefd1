#include "cli/flags/command_line.h"

namespace natgrad::cli {
namespace {

void AddProtection(CLI::App& serve, server::AccessOptions& access) {
  // An unset variable in a script must not turn TLS off.
  const CLI::Validator named([](const std::string& path) { return path.empty() ? "is empty" : ""; },
                             "");
  const auto add_file = [&](const char* flag, std::string& path, const char* help) {
    serve.add_option(flag, path, help)->type_name("FILE")->check(named);
  };
  add_file("--tls-cert", access.tls.cert, "Serve gRPC and HTTP over TLS, with this PEM chain");
  add_file("--tls-key", access.tls.key, "Its key");
  add_file("--tls-client-ca", access.tls.client_ca,
           "Demand a client certificate from this authority");
  serve
      .add_option("--http-host", access.http_hosts,
                  "Another name under which HTTP is reached, as behind a proxy; may be repeated")
      ->type_name("NAME[:PORT]")
      ->delimiter(',');
  serve
      .add_option("--max-request-rate", access.max_request_rate,
                  "Calls a second in each project; 0 is any number [200000]")
      ->type_name("N")
      ->check(CLI::Range(0, 1'000'000'000).description(""));
}

void AddOperationFlags(CLI::App& serve, OperationArguments& given) {
  const CLI::Validator positive = CLI::Range(int64_t{1}, INT64_MAX).description("");
  const char* limits = "Limits of each project";
  serve.add_option("--max-sessions", given.max_sessions, "[100000]")
      ->type_name("N")
      ->check(positive)
      ->group(limits);
  serve.add_option("--max-running-trials", given.max_running_trials, "[1000000]")
      ->type_name("N")
      ->check(positive)
      ->group(limits);
  serve.add_option("--max-optimizer-memory", given.max_optimizer_bytes, "[4GiB]")
      ->type_name("SIZE")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/true).description(""))
      ->check(positive)
      ->group(limits);
  serve
      .add_option("--drain-delay", given.drain_delay,
                  "After SIGTERM, serve this long while not ready [0s]")
      ->type_name("TIME");
  serve.add_option("--log-format", given.log_format, "[text]")
      ->transform(CLI::IsMember({"text", "json"}, CLI::ignore_case));
  serve.add_option("--log-level", given.log_level, "[info]")
      ->transform(CLI::IsMember({"debug", "info", "warning", "error"}, CLI::ignore_case));
}

}  // namespace

void AddServerCommands(CommandLine& line) {
  Arguments& arguments = line.arguments();
  CLI::App& serve = line.Add(
      Serve, "serve", "Serve sessions until SIGINT or SIGTERM",
      "natgrad serve\n  natgrad serve --listen 0.0.0.0:7070 --token-file tokens --make-token");
  line.AddListen(serve, "The gRPC address; port 0 takes a free one [127.0.0.1:7070]");
  serve
      .add_option("--http", arguments.http,
                  "The dashboard's and the JSON API's address [127.0.0.1:7071]")
      ->type_name("HOST:PORT|off");
  CLI::Option* data = line.AddData(serve, "Where the sessions are stored [./natgrad-data]");
  CLI::Option* postgres =
      serve
          .add_option("--postgres", arguments.postgres,
                      "Or in this database, which replicas may share [NATGRAD_POSTGRES]")
          ->type_name("URL")
          ->excludes(data);
  serve
      .add_option("--postgres-connections", arguments.postgres_connections, "The most to open [24]")
      ->type_name("N");
  serve.add_flag("--in-memory", arguments.in_memory, "Store nothing: all is lost at exit")
      ->excludes(data, postgres);
  line.AddJson(serve);
  AddProtection(serve, arguments.access);
  AddOperationFlags(serve, arguments.operation);

  CLI::App& health = line.Add(Health, "health", "Exit with 0 if a server is serving",
                              "natgrad health --server 127.0.0.1:7070");
  line.AddServer(health);
  line.AddJson(health);
}

}  // namespace natgrad::cli
