// The server's log. Each record is one line of named fields on standard error.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace natgrad::server {

enum class LogFormat : uint8_t { kText, kJson };

// Sets up spdlog's default logger. `level` is "debug", "info", "warning" or "error".
void StartLog(LogFormat format, const std::string& level);

// Adds a field to every record that this thread logs during the object's lifetime. The name and the
// value are not copied, so they must outlive the object.
class LogField {
 public:
  LogField(std::string_view name, std::string_view value);
  LogField(std::string_view name, std::string&& value) = delete;
  LogField(const LogField&) = delete;
  LogField& operator=(const LogField&) = delete;
  ~LogField();

  // The fields of this thread form a list, from the newest to the oldest.
  static const LogField* newest();
  const LogField* older() const { return older_; }

  std::string_view name() const { return name_; }
  std::string_view value() const { return value_; }

 private:
  std::string_view name_;
  std::string_view value_;
  const LogField* older_;
};

}  // namespace natgrad::server
