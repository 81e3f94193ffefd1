// The flags that several commands have, and the small structs that hold their values.
#pragma once

#include <optional>
#include <string>

#include "cli/command.h"
#include "client/cpp/options.h"
#include "server/access/options.h"

namespace natgrad::cli {

inline constexpr char kDefaultAddress[] = "127.0.0.1:7070";
inline constexpr int kDefaultPort = 7070;
inline constexpr char kDefaultData[] = "natgrad-data";

// Where a command finds its sessions: at a running server, or in a data folder.
struct ServerArguments {
  // From --server or NATGRAD_SERVER. Empty: neither names a server.
  std::string address;
  client::TlsOptions tls;
  std::optional<std::string> data;
  // Whether the command has a --data flag, so that an error message may suggest it.
  bool has_data_flag = false;
};

// Adds --server and the client's TLS flags.
void AddServerFlags(Command& command, ServerArguments& server);

// Adds the flags of AddServerFlags, and --data as the alternative to --server.
void AddServerOrDataFlags(
    Command& command, ServerArguments& server,
    const std::string& data_help = "Use the folder of a run or server that has ended");

// The session that a command acts on.
struct SessionArguments {
  std::string name;
  ServerArguments server;
};

// Adds the positional SESSION and the flags of AddServerOrDataFlags.
void AddSessionFlags(Command& command, SessionArguments& session);

// Where a command that starts a server listens, and who may connect.
struct ListenArguments {
  std::optional<std::string> address;
  server::AccessOptions access;
};

// Adds --listen, --token-file, --make-token and --allow-anonymous.
void AddListenFlags(Command& command, ListenArguments& listen, const std::string& listen_help);

// Adds the positional JOB.
void AddJobArgument(Command& command, std::string& path);

// Adds --session, with which a job's simulator works for another session than the job's own.
void AddStoredSessionFlag(Command& command, std::optional<std::string>& name);

// Adds --workers.
void AddWorkersFlag(Command& command, std::optional<int>& workers);

// Adds --json.
void AddJsonFlag(Command& command, bool& json);

}  // namespace natgrad::cli
