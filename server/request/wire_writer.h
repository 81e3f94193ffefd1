// The output side of JsonToWire.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace natgrad::server {

// Writes protobuf's wire format from front to back, without knowing a message's size beforehand.
class WireWriter {
 public:
  explicit WireWriter(size_t capacity) { bytes_.reserve(capacity); }

  size_t size() const { return bytes_.size(); }
  std::string Take() && { return std::move(bytes_); }

  void AddInteger(int field_number, uint64_t bits);
  void AddDouble(int field_number, double number);
  void AddBytes(int field_number, std::string_view bytes);

  // Everything added between these two calls forms a nested message, which must be under 256 MiB.
  // Pass the result of BeginMessage to EndMessage.
  size_t BeginMessage(int field_number);
  void EndMessage(size_t begun);

 private:
  void AddVarint(uint64_t bits);
  void AddTag(int field_number, int wire_type);

  std::string bytes_;
};

}  // namespace natgrad::server
