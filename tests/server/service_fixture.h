#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <vector>

#include "google/protobuf/text_format.h"
#include "google/protobuf/util/message_differencer.h"
#include "server/service/service.h"
#include "tests/server/failing_disk.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/status_matchers.h"

namespace natgrad::server {

// Converts to any message, from its text format.
struct Text {
  template <typename Message>
    requires std::is_base_of_v<google::protobuf::Message, Message>
  operator Message() const {
    Message message;
    if (!google::protobuf::TextFormat::ParseFromString(text, &message)) {
      throw std::invalid_argument("not a " + std::string(message.GetTypeName()) + ": " + text);
    }
    return message;
  }

  std::string text;
};

MATCHER_P(EqualsProto, expected, "") {
  *result_listener << "\n" << arg.DebugString() << "instead of\n" << expected.DebugString();
  return google::protobuf::util::MessageDifferencer::Equals(arg, expected);
}

inline constexpr char kPlane[] = "parameters { name: 'x' vector { size: 2 lower: -5 upper: 5 } } ";

// A service on SQLite whose clock moves only when told. Calls are on the session "s".
class ServiceTest : public testing::Test {
 protected:
  ServiceTest();

  // Arguments are in text format.
  absl::StatusOr<v1::Session> TryCreate(const std::string& spec, const std::string& budget = "");
  v1::Session Create(const std::string& spec = kPlane, const std::string& budget = "");
  absl::StatusOr<v1::Session> Update(const std::string& fields, const std::string& mask = "");
  absl::StatusOr<v1::TellResponse> TryTell(const std::string& results);
  absl::StatusOr<v1::ImportTrialsResponse> TryImport(const std::string& trials);

  v1::AskResponse Ask(int count = 1, const std::string& worker = "");
  v1::Trial AskOne(const std::string& worker = "");
  v1::Acknowledgement Tell(int64_t id, const std::string& result);
  // Asks for one trial at a time and tells a bowl's value, until there is none or `count` are done.
  std::vector<v1::Trial> Evaluate(int count);

  v1::Session GetSession();
  v1::Progress GetProgress() { return GetSession().progress(); }
  v1::Trial GetTrial(int64_t id);

  // With a clean shutdown.
  void Restart();
  // From the files as they are now, as after kill -9. `tamper` is SQL to run on them first.
  void CrashAndRestart(const std::string& tamper = "");

  absl::Time now_ = absl::FromUnixSeconds(1'700'000'000);
  FailingDisk disk_;
  std::unique_ptr<ScratchFolder> folder_ = std::make_unique<ScratchFolder>();
  std::unique_ptr<Store> store_;
  std::unique_ptr<Service> service_;
};

}  // namespace natgrad::server
