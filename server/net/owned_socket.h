#pragma once

#include <unistd.h>

#include <utility>

namespace natgrad::server {

// Owns the file descriptor of a socket, and closes it.
class OwnedSocket {
 public:
  explicit OwnedSocket(int number) : number_(number) {}
  OwnedSocket(OwnedSocket&& other) noexcept : number_(other.Release()) {}
  OwnedSocket& operator=(OwnedSocket&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~OwnedSocket() {
    if (valid()) close(number_);
  }

  bool valid() const { return number_ >= 0; }
  int get() const { return number_; }

  // The caller now has to close the descriptor.
  int Release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

}  // namespace natgrad::server
