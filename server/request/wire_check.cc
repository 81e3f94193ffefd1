#include "server/request/wire_check.h"

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "google/protobuf/descriptor.pb.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/wire_format.h"
#include "server/request/excerpt.h"
#include "server/request/request_limits.h"

namespace natgrad::server {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::internal::WireFormat;
using Wire = google::protobuf::internal::WireFormatLite;

// About what a map entry with a short key and a Value takes on the heap.
constexpr size_t kBuiltBytesPerItem = 100;

absl::Status Damaged() { return absl::InvalidArgumentError("is damaged or cut short"); }

// One pass over a request's wire format, which counts the items of all its nested messages.
class WireWalk {
 public:
  explicit WireWalk(std::string_view wire)
      : input_(reinterpret_cast<const uint8_t*>(wire.data()), static_cast<int>(wire.size())) {
    std::ignore = input_.PushLimit(static_cast<int>(wire.size()));
  }

  // Checks the message that extends to the input's current limit. If the message is a map entry,
  // its key is stored in `map_key`.
  absl::Status CheckMessage(const Descriptor& type, int depth, std::string_view* map_key) {
    if (depth > kMaxMessageDepth) {
      return RefuseWhole(absl::InvalidArgumentError(
          absl::StrCat("is nested more than ", kMaxMessageDepth, " messages deep")));
    }
    absl::InlinedVector<uint32_t, 20> item_counts(type.field_count());
    const FieldDescriptor* field = nullptr;
    size_t max_items = 0;
    while (input_.BytesUntilLimit() > 0) {
      const uint32_t tag = input_.ReadTag();
      const int number = Wire::GetTagFieldNumber(tag);
      if (number == 0) return Damaged();
      // The items of a list follow each other, so most look-ups can be saved.
      if (field == nullptr || field->number() != number) {
        field = type.FindFieldByNumber(number);
        if (field == nullptr) return UnknownField(type, number);
        max_items = field->is_repeated() ? MaxItemsOf(*field) : 0;
      }
      uint32_t& count = item_counts[field->index()];
      std::string_view key;
      absl::Status status = CheckField(*field, Wire::GetTagWireType(tag), depth, count, key);
      if (!status.ok()) return Locate(status, *field, count, key);
      if (field->is_repeated() && count > max_items) {
        return Locate(TooManyItems(*field), *field, /*count=*/0, {});
      }
      if (map_key != nullptr && number == 1) *map_key = key;
    }
    return absl::OkStatus();
  }

  size_t items() const { return items_; }

 private:
  static absl::Status UnknownField(const Descriptor& type, int number) {
    return absl::InvalidArgumentError(
        absl::StrCat("has field number ", number, ", which this server does not know in ",
                     type.name(), "; the client may be newer than the server"));
  }

  // Adds the field to an error's path, with the item's index or key unless `count` is 0.
  absl::Status Locate(const absl::Status& error, const FieldDescriptor& field, uint32_t count,
                      std::string_view key) const {
    if (whole_is_at_fault_ || field.containing_type()->options().map_entry()) return error;
    const std::string name = absl::StrCat(field.name());
    if (!field.is_repeated() || count == 0) return Within(name, error);
    return Within(field.is_map() ? absl::StrCat(name, "[\"", Excerpt(key), "\"]")
                                 : absl::StrCat(name, "[", count - 1, "]"),
                  error);
  }

  absl::Status RefuseWhole(absl::Status error) {
    whole_is_at_fault_ = true;
    return error;
  }

  absl::Status CountItem() {
    return ++items_ <= kMaxRequestItems ? absl::OkStatus() : RefuseWhole(TooManyItemsInAll());
  }

  // Reads what follows one tag, and adds its items to `count`. `text` becomes the string that was
  // read, or the key of the map's entry.
  absl::Status CheckField(const FieldDescriptor& field, Wire::WireType wire_type, int depth,
                          uint32_t& count, std::string_view& text) {
    const Wire::WireType declared = WireFormat::WireTypeForFieldType(field.type());
    const bool packed = field.is_packable() && wire_type == Wire::WIRETYPE_LENGTH_DELIMITED;
    if (!packed) ++count;
    if (!packed && wire_type != declared) {
      return absl::InvalidArgumentError(absl::StrCat("is not encoded as a ", field.type_name()));
    }
    if (wire_type != Wire::WIRETYPE_LENGTH_DELIMITED) return CheckNumber(field, declared);

    int length = 0;
    if (!input_.ReadVarintSizeAsInt(&length) || length > input_.BytesUntilLimit()) return Damaged();
    const auto outer_limit = input_.PushLimit(length);
    if (packed) {
      for (; input_.BytesUntilLimit() > 0; ++count) {
        NATGRAD_RETURN_IF_ERROR(CheckNumber(field, declared));
      }
    } else if (field.message_type() != nullptr) {
      // A map entry's first value was counted with the entry. The wire format allows further
      // values, which count on their own.
      const bool counted = count == 1 && field.containing_type()->options().map_entry();
      if (!counted) NATGRAD_RETURN_IF_ERROR(CountItem());
      NATGRAD_RETURN_IF_ERROR(
          CheckMessage(*field.message_type(), depth + 1, field.is_map() ? &text : nullptr));
    } else {
      if (field.is_repeated()) NATGRAD_RETURN_IF_ERROR(CountItem());
      const void* start = nullptr;
      int size = 0;
      input_.GetDirectBufferPointerInline(&start, &size);
      text = {static_cast<const char*>(start), static_cast<size_t>(size)};
      std::ignore = input_.Skip(length);  // The length is within the limit.
    }
    input_.PopLimit(outer_limit);
    return absl::OkStatus();
  }

  absl::Status CheckNumber(const FieldDescriptor& field, Wire::WireType wire_type) {
    if (wire_type != Wire::WIRETYPE_VARINT) {
      return input_.Skip(wire_type == Wire::WIRETYPE_FIXED64 ? 8 : 4) ? absl::OkStatus()
                                                                      : Damaged();
    }
    uint64_t bits = 0;
    if (!input_.ReadVarint64(&bits)) return Damaged();
    const auto number = static_cast<int32_t>(bits);
    if (field.enum_type() != nullptr && field.enum_type()->FindValueByNumber(number) == nullptr) {
      return absl::InvalidArgumentError(
          absl::StrCat("is ", number, ", which this server does not know as a ",
                       field.enum_type()->name(), "; the client may be newer than the server"));
    }
    return field.is_repeated() ? CountItem() : absl::OkStatus();
  }

  google::protobuf::io::CodedInputStream input_;
  size_t items_ = 0;
  bool whole_is_at_fault_ = false;
};

}  // namespace

absl::StatusOr<size_t> CheckWire(std::string_view wire, const Descriptor& type) {
  WireWalk walk(wire);
  NATGRAD_RETURN_IF_ERROR(walk.CheckMessage(type, /*depth=*/1, /*map_key=*/nullptr));
  return wire.size() + walk.items() * kBuiltBytesPerItem;
}

}  // namespace natgrad::server
