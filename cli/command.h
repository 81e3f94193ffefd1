// How a command describes itself: its name, its help, its flags and its action. The description is
// plain data that main.cc hands to CLI11, so that no other file has to compile that library.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status.h"

namespace natgrad::cli {

// Receives each value of a flag that may be repeated, in the order of the command line. Unlike
// vectors, several of these can keep the order among different flags.
using FlagListener = std::function<void(const std::string&)>;

// The variable that receives a flag's value. A bool makes a switch, which takes no value, and a
// vector makes a flag that may be repeated.
using FlagVariable =
    std::variant<bool*, int*, int64_t*, std::string*, std::vector<std::string>*,
                 std::optional<int>*, std::optional<int64_t>*, std::optional<uint64_t>*,
                 std::optional<double>*, std::optional<std::string>*, FlagListener>;

// How the help shows a flag, and what the parser accepts for it.
struct FlagRules {
  // The placeholder for the value in the help, such as FILE. Empty: the name of the value's type.
  std::string value_name;
  // The heading in the help under which the flag is listed. Empty: "Options".
  std::string group;
  bool required = false;
  // The names of flags that cannot be given together with this one.
  std::vector<std::string> excludes;
  // The name of a flag without which this one cannot be given.
  std::string needs;
  // The words that the value may be, in any letter case. Empty: any value.
  std::vector<std::string> choices;
  // The least and the greatest integer that the value may be.
  std::optional<std::pair<int64_t, int64_t>> range;
  // The value is a number of bytes, with a unit such as MB or GiB.
  bool is_size = false;
  // One argument may hold several values, separated by commas.
  bool comma_separated = false;
  bool refuses_empty = false;
  // An empty value sets an optional string to "". Otherwise it counts as if the flag were absent.
  bool keeps_empty = false;
  // The value is sent to the server, whose API carries only UTF-8.
  bool must_be_utf8 = false;
  // The value of this positional argument may look like a flag, as -.5 and -inf do.
  bool may_be_negative = false;
  // The value may hold a password, and is therefore erased from the list of processes.
  bool secret = false;
};

// A flag such as "--json" or "-o,--output", or a positional argument such as "SESSION".
struct Flag {
  std::string name;
  FlagVariable variable;
  std::string help;
  FlagRules rules;
};

// A subcommand of `natgrad`. Each file below commands/ defines a function that returns one.
struct Command {
  void Add(std::string flag_name, FlagVariable variable, std::string help, FlagRules rules = {}) {
    flags.push_back({std::move(flag_name), std::move(variable), std::move(help), std::move(rules)});
  }

  std::string name;
  std::string summary;
  std::vector<std::string> examples;
  // Called once the flags' variables are filled in. This function also keeps them alive.
  std::function<absl::Status()> run;
  // In the order of the help.
  std::vector<Flag> flags;
};

// Every command, in the order of the help.
std::vector<Command> AllCommands();

}  // namespace natgrad::cli
