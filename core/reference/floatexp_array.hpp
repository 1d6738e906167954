// Declares an array of floatexp values that grows without being copied.
#pragma once

#include <cstddef>
#include <span>
#include <utility>

#include "numbers/floatexp.hpp"

namespace escapade {

// Growth remaps pages, and a page takes memory only once it is written.
class FloatExpArray {
 public:
  FloatExpArray() = default;
  FloatExpArray(FloatExpArray&& other) noexcept { *this = std::move(other); }
  FloatExpArray& operator=(FloatExpArray&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
    return *this;
  }
  ~FloatExpArray();

  [[nodiscard]] const FloatExp* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const FloatExp* begin() const { return data_; }
  [[nodiscard]] const FloatExp* end() const { return data_ + size_; }
  const FloatExp& operator[](std::size_t index) const { return data_[index]; }
  FloatExp* data() { return data_; }
  FloatExp* begin() { return data_; }
  FloatExp* end() { return data_ + size_; }

  // Adds zeros and gives the first. Older pointers become invalid. Throws RunError when the system refuses.
  FloatExp* extend(std::size_t count) {
    if (size_ + count > capacity_) reserve(size_ + count);
    FloatExp* added = data_ + size_;
    std::fill_n(added, count, FloatExp{});
    size_ += count;
    return added;
  }
  void append(std::span<const FloatExp> values) {
    if (size_ + values.size() > capacity_) reserve(size_ + values.size());
    // Values that were just written by members are slow to read whole.
    for (const FloatExp& value : values) data_[size_++] = {value.mantissa, value.exponent};
  }
  // New values are undefined.
  void resize(std::size_t count);

 private:
  void reserve(std::size_t count);

  FloatExp* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace escapade
