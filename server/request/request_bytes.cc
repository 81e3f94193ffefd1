#include "server/request/request_bytes.h"

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/request/json_to_wire.h"
#include "server/request/request_limits.h"
#include "server/request/wire_check.h"
#include "server/spec/limits.h"

namespace natgrad::server {

namespace {

using Stage = RequestMemory::Stage;

// Room for the padding that JsonToWire appends, so that appending does not reallocate the text.
constexpr size_t kSpareBytes = 16;

}  // namespace

absl::Status RequestBytes::Append(std::string_view piece) {
  return Add(piece, 0, Stage::kArriving);
}

absl::Status RequestBytes::AppendFrom(size_t source_bytes, std::string_view piece) {
  return Add(piece, source_bytes, Stage::kArrived);
}

absl::Status RequestBytes::Add(std::string_view piece, size_t other_bytes, Stage stage) {
  const size_t size = bytes_.size() + piece.size();
  if (size > max_bytes_) return Within(name_, RequestTooLarge(max_bytes_));
  NATGRAD_RETURN_IF_ERROR(reservation_.Resize(other_bytes + size, stage));
  // A string is in memory twice while it is reallocated, so a large request gets its full capacity
  // early. Pages that are never written take no memory.
  if (size > kMaxRequestBytes / 8) bytes_.reserve(kMaxRequestBytes + kSpareBytes);
  bytes_ += piece;
  return absl::OkStatus();
}

absl::Status RequestBytes::Decompress() {
  const std::string compressed = std::exchange(bytes_, {});
  z_stream stream = {.next_in = reinterpret_cast<const Bytef*>(compressed.data()),
                     .avail_in = static_cast<uInt>(compressed.size())};
  constexpr int kEitherHeader = 32;
  if (inflateInit2(&stream, MAX_WBITS + kEitherHeader) != Z_OK) throw std::bad_alloc();
  const absl::Cleanup end_stream = [&stream] { inflateEnd(&stream); };
  std::array<char, size_t{64} << 10U> piece{};
  int state = Z_OK;
  while (state == Z_OK) {
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = piece.size();
    state = inflate(&stream, Z_NO_FLUSH);
    NATGRAD_RETURN_IF_ERROR(
        AppendFrom(compressed.size(), {piece.data(), piece.size() - stream.avail_out}));
  }
  if (state == Z_STREAM_END && stream.avail_in == 0) return absl::OkStatus();
  return FieldError(name_, "is cut short, or its compression is damaged");
}

absl::Status RequestBytes::ConvertFromJson(const google::protobuf::Descriptor& type) {
  const size_t most_wire_bytes = MostWireBytesFor(bytes_.size());
  NATGRAD_RETURN_IF_ERROR(reservation_.Resize(bytes_.size() + most_wire_bytes, Stage::kArrived));
  NATGRAD_ASSIGN_OR_RETURN(bytes_, JsonToWire(std::exchange(bytes_, {}), type));
  return absl::OkStatus();
}

absl::Status RequestBytes::ParseInto(google::protobuf::Message& message) {
  const std::string wire = std::exchange(bytes_, {});
  const absl::StatusOr<size_t> built_bytes = CheckWire(wire, *message.GetDescriptor());
  if (!built_bytes.ok()) {
    return ViolationOf(built_bytes.status()) ? built_bytes.status()
                                             : Within(name_, built_bytes.status());
  }
  NATGRAD_RETURN_IF_ERROR(reservation_.Resize(wire.size() + *built_bytes, Stage::kArrived));
  if (message.ParseFromString(wire)) return absl::OkStatus();
  return FieldError(name_, "is damaged, or has text that is not UTF-8");
}

}  // namespace natgrad::server
