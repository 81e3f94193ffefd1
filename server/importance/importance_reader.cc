#include "server/importance/importance_reader.h"

namespace natgrad::server {

struct ImportanceReader::State {};

ImportanceReader::ImportanceReader() : state_(std::make_unique<State>()) {}
ImportanceReader::~ImportanceReader() = default;

absl::StatusOr<v1::Importance> ImportanceReader::Read(StoreReader& /*store*/,
                                                      const SessionRow& /*row*/,
                                                      const v1::GetImportanceRequest& /*request*/) {
  return absl::UnimplementedError("importances are not computed yet");
}

}  // namespace natgrad::server
