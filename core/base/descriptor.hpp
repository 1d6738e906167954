// Owns file descriptors, and writes to them.
#pragma once

#include <unistd.h>

#include <string_view>
#include <utility>

namespace escapade {

class Descriptor {
 public:
  // A negative number, as from a call that failed, means no descriptor.
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] bool is_open() const { return number_ >= 0; }
  void close() {
    if (is_open()) ::close(std::exchange(number_, -1));
  }

 private:
  int number_;
};

// Writes every byte, and raises no signal. Returns 0, or the errno of the failure.
[[nodiscard]] int write_all(int descriptor, std::string_view bytes);

}  // namespace escapade
