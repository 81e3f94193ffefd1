#include "server/log/log.h"

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>
#include <re2/re2.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <utility>
#include <vector>

#include "absl/time/time.h"
#include "google/protobuf/util/json_util.h"
#include "google/protobuf/wrappers.pb.h"

namespace natgrad::server {
namespace {

thread_local const LogField* newest_field = nullptr;

// Writes `text` as a JSON string, so that no user's text can begin a record or a field of its own.
// Unlike RapidJSON, protobuf also escapes the characters beyond ASCII that steer a terminal.
std::string Quoted(std::string_view text) {
  google::protobuf::StringValue value;
  value.set_value(std::string(text));
  std::string json;
  (void)google::protobuf::util::MessageToJsonString(value, &json);
  return json;
}

using RecordFields = std::vector<std::pair<std::string_view, std::string_view>>;

// Appends `field` and the older fields of its thread, oldest first.
void AppendThreadFields(const LogField* field, RecordFields& fields) {
  if (field == nullptr) return;
  AppendThreadFields(field->older(), fields);
  fields.emplace_back(field->name(), field->value());
}

std::string JsonRecord(const RecordFields& fields) {
  rapidjson::StringBuffer json;
  rapidjson::Writer<rapidjson::StringBuffer> writer(json);
  writer.StartObject();
  for (const auto& [name, value] : fields) {
    writer.Key(name.data(), name.size());
    const std::string quoted = Quoted(value);
    writer.RawValue(quoted.data(), quoted.size(), rapidjson::kStringType);
  }
  writer.EndObject();
  return json.GetString();
}

std::string TextRecord(const RecordFields& fields) {
  static const RE2 word(R"([\w.:/-]+)");
  std::string line;
  for (const auto& [name, value] : fields) {
    const std::string text(value);
    if (!line.empty()) line += ' ';
    line += std::string(name) + '=' + (RE2::FullMatch(text, word) ? text : Quoted(text));
  }
  return line;
}

class RecordFormatter final : public spdlog::formatter {
 public:
  explicit RecordFormatter(LogFormat format) : json_(format == LogFormat::kJson) {}

  void format(const spdlog::details::log_msg& record, spdlog::memory_buf_t& out) override {
    const std::string time = absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::FromChrono(record.time),
                                              absl::UTCTimeZone());
    RecordFields fields = {
        {"time", time},
        {"level", spdlog::level::to_string_view(record.level).data()},
        {"message", std::string_view(record.payload.data(), record.payload.size())}};
    AppendThreadFields(LogField::newest(), fields);
    const std::string line = (json_ ? JsonRecord(fields) : TextRecord(fields)) + '\n';
    out.append(line.data(), line.data() + line.size());
  }

  std::unique_ptr<formatter> clone() const override {
    return std::make_unique<RecordFormatter>(*this);
  }

 private:
  bool json_;
};

}  // namespace

void StartLog(LogFormat format, const std::string& level) {
  auto logger = std::make_shared<spdlog::logger>("natgrad",
                                                 std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger->set_formatter(std::make_unique<RecordFormatter>(format));
  logger->set_level(spdlog::level::from_str(level));
  spdlog::set_default_logger(std::move(logger));
}

LogField::LogField(std::string_view name, std::string_view value)
    : name_(name), value_(value), older_(std::exchange(newest_field, this)) {}

LogField::~LogField() { newest_field = older_; }

const LogField* LogField::newest() { return newest_field; }

}  // namespace natgrad::server
