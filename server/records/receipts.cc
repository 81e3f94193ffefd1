#include "server/records/receipts.h"

#include "core/support/stable_hash.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "server/spec/limits.h"

namespace natgrad::server {

int64_t ReceiptIndex::Hash(const std::string& request_id) {
  return static_cast<int64_t>(StableHash(request_id));
}

uint64_t ReceiptIndex::Fingerprint(const google::protobuf::Message& request) {
  std::string bytes;
  {
    google::protobuf::io::StringOutputStream sink(&bytes);
    google::protobuf::io::CodedOutputStream stream(&sink);
    // Otherwise the order of a map's entries could differ between two copies of a request.
    stream.SetSerializationDeterministic(true);
    // Serializing fails only past 2 GiB, which no request reaches.
    (void)request.SerializeToCodedStream(&stream);
  }
  return CombineHash(StableHash(request.GetTypeName()), StableHash(bytes));
}

void ReceiptIndex::Add(RequestRow request) {
  oldest_first_.push_back(request);
  revisions_[request.request_hash] = request.revision;
  if (oldest_first_.size() > kRememberedRequests) {
    const auto oldest = revisions_.find(oldest_first_.front().request_hash);
    if (oldest->second == oldest_first_.front().revision) revisions_.erase(oldest);
    oldest_first_.pop_front();
  }
}

std::optional<int64_t> ReceiptIndex::Find(const std::string& request_id) const {
  const auto found = revisions_.find(Hash(request_id));
  return found == revisions_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace natgrad::server
