#include "server/request/wire_writer.h"

#include <array>
#include <bit>

#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/wire_format_lite.h"

namespace natgrad::server {
namespace {

using google::protobuf::io::CodedOutputStream;
using WireTypes = google::protobuf::internal::WireFormatLite;

// A message's length is always written as a varint of this many bytes. A varint may be longer than
// it needs to be, so the space can be left first and filled in afterwards.
constexpr size_t kLengthBytes = 4;

}  // namespace

void WireWriter::AddInteger(int field_number, uint64_t bits) {
  AddTag(field_number, WireTypes::WIRETYPE_VARINT);
  AddVarint(bits);
}

void WireWriter::AddDouble(int field_number, double number) {
  AddTag(field_number, WireTypes::WIRETYPE_FIXED64);
  std::array<uint8_t, sizeof number> bits{};
  uint8_t* const end =
      CodedOutputStream::WriteLittleEndian64ToArray(std::bit_cast<uint64_t>(number), bits.data());
  bytes_.append(bits.data(), end);
}

void WireWriter::AddBytes(int field_number, std::string_view bytes) {
  AddTag(field_number, WireTypes::WIRETYPE_LENGTH_DELIMITED);
  AddVarint(bytes.size());
  bytes_ += bytes;
}

size_t WireWriter::BeginMessage(int field_number) {
  AddTag(field_number, WireTypes::WIRETYPE_LENGTH_DELIMITED);
  bytes_.append(kLengthBytes, '\0');
  return bytes_.size();
}

void WireWriter::EndMessage(size_t begun) {
  size_t length = bytes_.size() - begun;
  for (size_t i = begun - kLengthBytes; i < begun; ++i, length >>= 7U) {
    const size_t more_follow = i + 1 < begun ? 0x80U : 0U;
    bytes_[i] = static_cast<char>((length & 0x7fU) | more_follow);
  }
}

void WireWriter::AddVarint(uint64_t bits) {
  std::array<uint8_t, 10> varint{};
  const uint8_t* end = CodedOutputStream::WriteVarint64ToArray(bits, varint.data());
  bytes_.append(reinterpret_cast<const char*>(varint.data()), end - varint.data());
}

void WireWriter::AddTag(int field_number, int wire_type) {
  AddVarint(WireTypes::MakeTag(field_number, static_cast<WireTypes::WireType>(wire_type)));
}

}  // namespace natgrad::server
