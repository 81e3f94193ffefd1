// Saves an optimizer's state as bytes, and restores it. One method describes a type's state for
// both directions:
//
//   void Transfer(Archive& archive) { archive(mean_, step_size_, random_); }
//
// An archive takes numbers, enums, optionals, shared pointers, pairs, arrays, sequences, maps,
// sets, Eigen matrices, and any type with a Transfer of its own. Numbers are copied bit for bit.
// The bytes hold no names or types, so any change to what a Transfer lists needs a new version in
// registry.cc.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/status.h"

namespace natgrad {

class Archive {
 public:
  // The number of bytes that Save would return, computed without copying the states.
  template <typename... States>
  static size_t Size(States&... states) {
    Archive archive;
    archive.measured_ = 0;
    archive(states...);
    return *archive.measured_;
  }

  template <typename... States>
  static std::string Save(States&... states) {
    Archive archive;
    // The size is measured first, since a growing string needs twice its memory while it
    // reallocates.
    archive.saved_.reserve(Size(states...));
    archive(states...);
    return std::move(archive.saved_);
  }

  // Overwrites `states` with what Save wrote. After an error they are unusable.
  template <typename... States>
  static absl::Status Restore(std::string_view bytes, States&... states) {
    Archive archive;
    archive.unread_ = bytes;
    archive(states...);
    if (archive.mismatch_ || !archive.unread_->empty()) {
      return absl::DataLossError("the saved state does not have the expected layout");
    }
    return absl::OkStatus();
  }

  bool restoring() const { return unread_.has_value(); }

  // Makes Restore fail. A Transfer calls this when it finds the restored state impossible.
  void Reject() { mismatch_ = true; }

  template <typename... Values>
  void operator()(Values&... values) {
    (TransferValue(values), ...);
  }

 private:
  Archive() = default;

  template <typename T>
  void TransferValue(T& value) {
    if constexpr (requires { value.Transfer(*this); }) {
      value.Transfer(*this);
    } else if constexpr (std::is_same_v<T, bool>) {
      uint8_t byte = !restoring() && value;
      TransferBytes(&byte, 1);
      if (byte > 1) Reject();
      if (restoring()) value = byte == 1;
    } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      TransferBytes(&value, sizeof value);
    } else if constexpr (requires { value.has_value(); }) {
      TransferOptional(value);
    } else if constexpr (requires { value.use_count(); }) {
      TransferShared(value);
    } else if constexpr (requires { value.second; }) {
      (*this)(value.first, value.second);
    } else if constexpr (requires { value.rows(); }) {
      TransferMatrix(value);
    } else if constexpr (requires { typename T::mapped_type; }) {
      TransferMap(value);
    } else if constexpr (requires { typename T::key_type; }) {
      TransferSet(value);
    } else {
      TransferSequence(value);
    }
  }

  template <typename T>
  void TransferOptional(std::optional<T>& value) {
    bool present = value.has_value();
    TransferValue(present);
    if (restoring()) value = present ? std::optional<T>(T()) : std::nullopt;
    if (present) TransferValue(*value);
  }

  // An object that several pointers share is saved once, and is shared again after restoring. Each
  // pointer is saved as the object's index. No pointer may be null, and all shared pointers in one
  // archive must have the same type.
  template <typename T>
  void TransferShared(std::shared_ptr<T>& pointer) {
    uint64_t number =
        std::ranges::find(shared_, pointer.get(), &std::shared_ptr<void>::get) - shared_.begin();
    TransferValue(number);
    if (number < shared_.size()) {
      if (restoring()) pointer = std::static_pointer_cast<T>(shared_[number]);
      return;
    }
    if (number > shared_.size()) Reject();
    if (restoring()) pointer = std::make_shared<T>();
    shared_.push_back(pointer);
    TransferValue(*pointer);
  }

  template <typename Matrix>
  void TransferMatrix(Matrix& matrix) {
    uint64_t rows = matrix.rows();
    uint64_t columns = matrix.cols();
    (*this)(rows, columns);
    if (restoring()) {
      if (rows > UINT32_MAX || columns > UINT32_MAX || !CanRead(rows * columns)) return Reject();
      // A vector, or a matrix of fixed size, cannot take every shape.
      const auto fits = [](int fixed, uint64_t size) { return fixed < 0 || fixed == size; };
      if (!fits(Matrix::RowsAtCompileTime, rows) || !fits(Matrix::ColsAtCompileTime, columns)) {
        return Reject();
      }
      matrix.resize(rows, columns);
    }
    TransferBytes(matrix.data(), matrix.size() * sizeof *matrix.data());
  }

  template <typename Sequence>
  void TransferSequence(Sequence& sequence) {
    if constexpr (requires { sequence.resize(0); }) sequence.resize(TransferSize(sequence.size()));
    if constexpr (std::is_arithmetic_v<typename Sequence::value_type> &&
                  requires { sequence.data(); }) {
      TransferBytes(sequence.data(), sequence.size() * sizeof *sequence.data());
    } else {
      for (auto& element : sequence) TransferValue(element);
    }
  }

  // Keys are saved in order, so that equal hash tables give equal bytes.
  template <typename Map>
  void TransferMap(Map& map) {
    std::vector<typename Map::key_type> keys;
    keys.reserve(map.size());
    for (const auto& entry : map) keys.push_back(entry.first);
    std::sort(keys.begin(), keys.end());
    TransferSequence(keys);
    if (restoring()) map.clear();
    for (const auto& key : keys) TransferValue(map[key]);
  }

  template <typename Set>
  void TransferSet(Set& set) {
    std::vector<typename Set::key_type> keys(set.begin(), set.end());
    std::sort(keys.begin(), keys.end());
    TransferSequence(keys);
    if (restoring()) set = Set(keys.begin(), keys.end());
  }

  uint64_t TransferSize(uint64_t size) {
    TransferValue(size);
    if (!restoring() || CanRead(size)) return size;
    Reject();
    return 0;
  }

  void TransferBytes(void* bytes, size_t size) {
    if (size == 0) return;
    if (measured_) {
      *measured_ += size;
    } else if (!restoring()) {
      saved_.append(static_cast<const char*>(bytes), size);
    } else if (CanRead(size)) {
      std::memcpy(bytes, unread_->data(), size);
      unread_->remove_prefix(size);
    } else {
      Reject();
    }
  }

  bool CanRead(uint64_t size) const { return !mismatch_ && size <= unread_->size(); }

  std::string saved_;
  std::optional<size_t> measured_;          // Set while bytes are only counted.
  std::optional<std::string_view> unread_;  // Set only while restoring.
  std::vector<std::shared_ptr<void>> shared_;
  bool mismatch_ = false;
};

}  // namespace natgrad
