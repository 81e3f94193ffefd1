#include "client/worker/output/outputs.h"

#include "base/status_macros.h"
#include "client/worker/output/printed_text.h"
#include "client/worker/process/pipes.h"

namespace natgrad::worker {

Outputs::Outputs(Tail standard_output, std::filesystem::path folder, NewPart new_part)
    : folder_(std::move(folder)), new_part_(std::move(new_part)) {
  texts_[std::nullopt] = std::move(standard_output);
}

absl::StatusOr<const Tail*> Outputs::Text(const OutputFile& file) {
  if (file && !texts_.contains(file)) {
    NATGRAD_ASSIGN_OR_RETURN(Tail tail, ReadTail(folder_ / *file, kMaxOutputBytes));
    if (new_part_) {
      NATGRAD_ASSIGN_OR_RETURN(tail, new_part_(*file, std::move(tail)));
    }
    texts_[file] = std::move(tail);
  }
  return &texts_.at(file);
}

absl::StatusOr<const Tail*> Outputs::TextOfNumbers(const OutputFile& file) {
  NATGRAD_ASSIGN_OR_RETURN(const Tail* tail, Text(file));
  NATGRAD_RETURN_IF_ERROR(RefuseUtf16(*tail));
  return tail;
}

absl::StatusOr<const Json*> Outputs::AsJson(const OutputFile& file) {
  if (!jsons_.contains(file)) {
    NATGRAD_ASSIGN_OR_RETURN(const Tail* tail, TextOfNumbers(file));
    absl::StatusOr<Json> json = FindJson(PrintedText(*tail));
    if (!json.ok() && tail->cut) return absl::OutOfRangeError("the last 8 MiB hold no whole JSON");
    NATGRAD_ASSIGN_OR_RETURN(jsons_[file], std::move(json));
  }
  return &jsons_.at(file);
}

absl::StatusOr<const Json*> Outputs::Find(const JsonPath& path, const OutputFile& file) {
  NATGRAD_ASSIGN_OR_RETURN(const Json* root, AsJson(file));
  return path.Find(*root);
}

absl::StatusOr<double> Outputs::Number(const Source& source) {
  if (const auto* path = std::get_if<JsonPath>(&source.place)) {
    NATGRAD_ASSIGN_OR_RETURN(const Json* json, Find(*path, source.file));
    return NumberOf(*json);
  }
  NATGRAD_ASSIGN_OR_RETURN(const Tail* tail, TextOfNumbers(source.file));
  if (const auto* column = std::get_if<CsvColumn>(&source.place)) return column->Find(*tail);
  if (const auto* pattern = std::get_if<NumberPattern>(&source.place)) return pattern->Find(*tail);
  return std::get<AnyNumber>(source.place).Find(*tail);
}

absl::StatusOr<std::vector<double>> Outputs::Numbers(const Source& source,
                                                     const std::vector<std::string>& keys) {
  if (const auto* path = std::get_if<JsonPath>(&source.place)) {
    NATGRAD_ASSIGN_OR_RETURN(const Json* json, Find(*path, source.file));
    return NumbersOf(*json, keys);
  }
  NATGRAD_ASSIGN_OR_RETURN(const Tail* tail, TextOfNumbers(source.file));
  if (const auto* column = std::get_if<CsvColumn>(&source.place)) return column->FindAll(*tail);
  if (const auto* pattern = std::get_if<NumberPattern>(&source.place))
    return pattern->FindAll(*tail);
  return std::get<AnyNumber>(source.place).FindAll(*tail);
}

}  // namespace natgrad::worker
