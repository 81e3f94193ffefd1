#pragma once

#include <concepts>
#include <functional>
#include <memory>

#include "absl/time/time.h"
#include "google/protobuf/duration.pb.h"
#include "google/protobuf/timestamp.pb.h"

namespace natgrad::server {

// The time now, and when the server last stalled. A span across a stall says nothing about how long
// a worker was silent. Copies share their stalls. Safe for concurrent use.
class Clock {
 public:
  using Reading = std::function<absl::Time()>;

  // Shorter ones are the usual delays of a busy machine.
  static constexpr absl::Duration kLeastStall = absl::Milliseconds(150);

  // One that never jumps.
  template <std::invocable Now>
    requires(!std::same_as<Now, Clock>)
  Clock(Now now) : Clock(std::move(now), nullptr) {}

  // The time between two readings counts as a stall, so a StallWatch must keep reading it. When
  // `wall` jumps against `steady`, that is a stall of unknown length.
  Clock(Reading wall, Reading steady);

  absl::Time operator()() const;

  // When the last stall of at least that length ended. The clock's making is its first.
  absl::Time LastStall(absl::Duration least_length) const;
  // Notes one that ends now. An outage of unknown length is an infinite one.
  void NoteStall(absl::Duration length = absl::InfiniteDuration()) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

// It never jumps, and its origin means nothing.
absl::Time SteadyNow();

inline absl::Duration FromProto(const google::protobuf::Duration& duration) {
  return absl::Seconds(duration.seconds()) + absl::Nanoseconds(duration.nanos());
}

inline absl::Time FromProto(const google::protobuf::Timestamp& time) {
  return absl::FromUnixSeconds(time.seconds()) + absl::Nanoseconds(time.nanos());
}

// Both take nothing before zero.
inline google::protobuf::Duration ToProto(absl::Duration duration) {
  const timespec parts = absl::ToTimespec(duration);
  google::protobuf::Duration proto;
  proto.set_seconds(parts.tv_sec);
  proto.set_nanos(parts.tv_nsec);
  return proto;
}

inline google::protobuf::Timestamp ToProto(absl::Time time) {
  const timespec parts = absl::ToTimespec(time);
  google::protobuf::Timestamp proto;
  proto.set_seconds(parts.tv_sec);
  proto.set_nanos(parts.tv_nsec);
  return proto;
}

}  // namespace natgrad::server
