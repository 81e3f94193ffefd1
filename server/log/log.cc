#include "server/log/log.h"

#include <re2/re2.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <utility>

#include "absl/time/time.h"
#include "google/protobuf/util/json_util.h"
#include "google/protobuf/wrappers.pb.h"

namespace natgrad::server {
namespace {

thread_local const LogField* newest_field = nullptr;

// As a JSON string, so that no user's text can begin a record or a field of its own.
std::string Quoted(std::string_view text) {
  google::protobuf::StringValue value;
  value.set_value(std::string(text));
  std::string json;
  (void)google::protobuf::util::MessageToJsonString(value, &json);
  return json;
}

class RecordFormatter final : public spdlog::formatter {
 public:
  explicit RecordFormatter(LogFormat format) : json_(format == LogFormat::kJson) {}

  void format(const spdlog::details::log_msg& record, spdlog::memory_buf_t& out) override {
    std::string line = json_ ? "{" : "";
    const absl::Time time = absl::FromChrono(record.time);
    Add("time", absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", time, absl::UTCTimeZone()), line);
    Add("level", spdlog::level::to_string_view(record.level).data(), line);
    Add("message", {record.payload.data(), record.payload.size()}, line);
    AddFields(LogField::newest(), line);
    if (json_) line.back() = '}';
    if (!json_) line.pop_back();
    line += '\n';
    out.append(line.data(), line.data() + line.size());
  }

  std::unique_ptr<formatter> clone() const override {
    return std::make_unique<RecordFormatter>(*this);
  }

 private:
  void Add(std::string_view name, std::string_view value, std::string& line) const {
    static const RE2 word(R"([\w.:/-]+)");
    if (json_) {
      line += Quoted(name) + ':' + Quoted(value) + ',';
    } else {
      const std::string text(value);
      line += std::string(name) + '=' + (RE2::FullMatch(text, word) ? text : Quoted(text)) + ' ';
    }
  }

  void AddFields(const LogField* field, std::string& line) const {
    if (field == nullptr) return;
    AddFields(field->older(), line);
    Add(field->name(), field->value(), line);
  }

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
