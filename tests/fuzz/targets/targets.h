// Each target takes any bytes. It returns the product's verdict on them, and throws if the product
// breaks a promise.
#pragma once

#include <array>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"

namespace natgrad::fuzz {

absl::Status JobFile(const std::string& input);
absl::Status TemplateText(const std::string& input);
absl::Status Measurement(const std::string& input);
absl::Status DriverResults(const std::string& input);
absl::Status CsvImport(const std::string& input);
absl::Status JsonImport(const std::string& input);
absl::Status PolynomialText(const std::string& input);
absl::Status FormulaText(const std::string& input);
absl::Status SavedState(const std::string& input);
absl::Status Listing(const std::string& input);
absl::Status Gateway(const std::string& input);
absl::Status TokenText(const std::string& input);
absl::Status Requests(const std::string& input);

struct Target {
  std::string_view name;  // Also of its folder of seeds.
  absl::Status (*run)(const std::string& input);
};

inline constexpr auto kTargets = std::to_array<Target>({
    {"job", JobFile},
    {"template", TemplateText},
    {"measurement", Measurement},
    {"drivers", DriverResults},
    {"csv", CsvImport},
    {"jsonl", JsonImport},
    {"polynomial", PolynomialText},
    {"formula", FormulaText},
    {"archive", SavedState},
    {"listing", Listing},
    {"gateway", Gateway},
    {"tokens", TokenText},
    {"requests", Requests},
});

inline void Require(bool holds, const std::string& complaint) {
  if (!holds) throw std::logic_error(complaint);
}

template <typename T>
T Must(absl::StatusOr<T> result) {
  Require(result.ok(), result.status().ToString());
  return *std::move(result);
}

// The first line, and the rest.
inline std::pair<std::string, std::string> SplitLine(const std::string& text) {
  const size_t end = text.find('\n');
  return {text.substr(0, end), end == std::string::npos ? "" : text.substr(end + 1)};
}

}  // namespace natgrad::fuzz
