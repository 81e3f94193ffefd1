#include "cli/shared_flags.h"

#include <cstdlib>

namespace natgrad::cli {

void AddServerFlags(Command& command, ServerArguments& server) {
  command.Add("--tls-ca", &server.tls.ca, "Use TLS, and trust this authority [NATGRAD_TLS_CA]",
              {.value_name = "FILE|system", .group = "TLS"});
  command.Add("--tls-cert", &server.tls.cert, "This client's certificate [NATGRAD_TLS_CERT]",
              {.value_name = "FILE", .group = "TLS"});
  command.Add("--tls-key", &server.tls.key, "Its key [NATGRAD_TLS_KEY]",
              {.value_name = "FILE", .group = "TLS"});
  command.Add("--tls-server-name", &server.tls.server_name,
              "The name in the server's certificate [NATGRAD_TLS_SERVER_NAME, or HOST]",
              {.value_name = "NAME", .group = "TLS"});
  if (const char* address = std::getenv("NATGRAD_SERVER")) server.address = address;
  command.Add("--server", &server.address, "[NATGRAD_SERVER, or 127.0.0.1:7070]",
              {.value_name = "HOST:PORT"});
}

void AddServerOrDataFlags(Command& command, ServerArguments& server, const std::string& data_help) {
  AddServerFlags(command, server);
  command.Add("--data", &server.data, data_help, {.value_name = "DIR", .excludes = {"--server"}});
  server.has_data_flag = true;
}

void AddSessionFlags(Command& command, SessionArguments& session) {
  command.Add("SESSION", &session.name, "The session's name",
              {.required = true, .must_be_utf8 = true});
  AddServerOrDataFlags(command, session.server);
}

void AddListenFlags(Command& command, ListenArguments& listen, const std::string& listen_help) {
  command.Add("--listen", &listen.address, listen_help, {.value_name = "HOST:PORT"});
  command.Add("--token-file", &listen.access.token_file,
              "Admit only these tokens, one a line: TOKEN [reader|worker|admin [PROJECT]]",
              {.value_name = "FILE"});
  command.Add("--make-token", &listen.access.make_token,
              "If that file is missing, write it with a new admin token",
              {.needs = "--token-file"});
  command.Add("--allow-anonymous", &listen.access.allow_anonymous,
              "Admit other users and machines without tokens: anyone is an admin",
              {.excludes = {"--token-file"}});
}

void AddJobArgument(Command& command, std::string& path) {
  command.Add("JOB", &path, "The job file", {.required = true});
}

void AddStoredSessionFlag(Command& command, std::optional<std::string>& name) {
  command.Add("--session", &name,
              "Use this stored session, such as a fork, with its own spec and budget [the job's]",
              {.value_name = "NAME", .refuses_empty = true, .must_be_utf8 = true});
}

void AddWorkersFlag(Command& command, std::optional<int>& workers) {
  command.Add("--workers", &workers,
              "Simulators at a time [the job's number, or one for each core]", {.value_name = "N"});
}

void AddJsonFlag(Command& command, bool& json) { command.Add("--json", &json, "Print JSON"); }

}  // namespace natgrad::cli
