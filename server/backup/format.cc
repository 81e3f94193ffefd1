#include "server/backup/format.h"

#include <endian.h>
#include <zlib.h>

#include <cstring>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"

namespace natgrad::backup {
namespace {

// A backup holds the stores' rows unchanged, so a new storage format needs a new number here.
constexpr uint32_t kBackupFormat = 2;
// The largest part is a snapshot, and neither SQL store accepts a value larger than this.
constexpr uint32_t kMaxPartBytes = uint32_t{1} << 30U;
constexpr size_t kWordBytes = sizeof(uint32_t);

std::string WordBytes(uint32_t word) {
  word = htole32(word);
  return {reinterpret_cast<const char*>(&word), kWordBytes};
}

uint32_t WordOf(std::string_view bytes) {
  uint32_t word = 0;
  std::memcpy(&word, bytes.data(), kWordBytes);
  return le32toh(word);
}

uint32_t ExtendChecksum(uint32_t checksum, std::string_view bytes) {
  return crc32_z(checksum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

// Each field is followed by the checksum of all fields so far. So a length is trusted only once
// it has been checked, and a part that is missing or out of place is noticed.
class FieldWriter {
 public:
  void Add(std::string_view field) {
    checksum_ = ExtendChecksum(checksum_, field);
    pending_.append(field).append(WordBytes(checksum_));
  }

  std::string Take() { return std::exchange(pending_, {}); }

 private:
  uint32_t checksum_ = 0;
  std::string pending_;
};

class FieldReader {
 public:
  FieldReader(std::istream& bytes, const std::string& name) : bytes_(bytes), name_(name) {}

  absl::Status ReadMagic() {
    bytes_.clear();
    if (!bytes_.seekg(0)) return Fault("is not a regular file");
    std::string magic(kMagic.size(), '\0');
    bytes_.read(magic.data(), magic.size());
    offset_ = magic.size();
    return magic == kMagic ? absl::OkStatus() : Fault("is not a natgrad backup");
  }

  absl::StatusOr<std::string> Read(size_t size) {
    std::string field(size + kWordBytes, '\0');
    if (!bytes_.read(field.data(), field.size())) {
      if (bytes_.bad()) return absl::DataLossError(name_ + " cannot be read");
      return Fault(
          absl::StrCat("is cut short: it ends after ", offset_ + bytes_.gcount(), " bytes"));
    }
    const uint32_t stored = WordOf(std::string_view(field).substr(size));
    field.resize(size);
    checksum_ = ExtendChecksum(checksum_, field);
    const size_t start = std::exchange(offset_, offset_ + size + kWordBytes);
    if (stored == checksum_) return field;
    return Fault(absl::StrCat("is damaged between bytes ", start, " and ", offset_));
  }

  absl::StatusOr<uint32_t> ReadWord() {
    NATGRAD_ASSIGN_OR_RETURN(const std::string field, Read(kWordBytes));
    return WordOf(field);
  }

  absl::Status Fault(const std::string& what) const {
    return absl::InvalidArgumentError(absl::StrCat(name_, " ", what));
  }

 private:
  std::istream& bytes_;
  const std::string& name_;
  uint32_t checksum_ = 0;
  size_t offset_ = 0;
};

// Whether `part` may come next. Rows are valid only after the head of a session.
bool FitsAfter(const Part& part, bool in_session) {
  if (part.has_head()) return !part.head().id().empty();
  return part.has_end() || (in_session && part.content_case() != Part::CONTENT_NOT_SET);
}

}  // namespace

absl::Status Encode(const PartSource& source, const ByteSink& sink) {
  NATGRAD_RETURN_IF_ERROR(sink(kMagic));
  FieldWriter fields;
  fields.Add(WordBytes(kBackupFormat));
  return source([&](const Part& part) {
    const std::string bytes = part.SerializeAsString();
    fields.Add(WordBytes(bytes.size()));
    fields.Add(bytes);
    return sink(fields.Take());
  });
}

absl::Status Decode(std::istream& bytes, const std::string& name, const PartSink& sink) {
  FieldReader fields(bytes, name);
  NATGRAD_RETURN_IF_ERROR(fields.ReadMagic());
  NATGRAD_ASSIGN_OR_RETURN(const uint32_t format, fields.ReadWord());
  if (format > kBackupFormat) {
    return fields.Fault(absl::StrCat("has backup format ", format, " and this natgrad reads up to ",
                                     kBackupFormat, "; use a newer natgrad"));
  }
  for (bool in_session = false;; in_session = true) {
    NATGRAD_ASSIGN_OR_RETURN(const uint32_t size, fields.ReadWord());
    if (size > kMaxPartBytes) return fields.Fault("is damaged: a part is over 1 GiB");
    NATGRAD_ASSIGN_OR_RETURN(const std::string field, fields.Read(size));
    Part part;
    if (!part.ParseFromString(field) || !FitsAfter(part, in_session)) {
      return fields.Fault("is damaged: a part makes no sense");
    }
    if (part.has_end() && bytes.peek() != std::istream::traits_type::eof()) {
      return fields.Fault("is damaged: it goes on after its end");
    }
    NATGRAD_RETURN_IF_ERROR(sink(part));
    if (part.has_end()) return absl::OkStatus();
  }
}

}  // namespace natgrad::backup
