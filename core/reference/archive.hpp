// Saves a computation's state as bytes, and restores it. The bytes are this machine's own, and serve only as a cache.
#pragma once

#include <climits>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "numbers/big_float.hpp"

namespace escapade {

// One function lists a class's members for both directions. Restoring throws RunError where the bytes run out, as
// they soon do if they were saved by another list.
class Archive {
 public:
  Archive() = default;
  explicit Archive(std::string saved) : bytes_(std::move(saved)), is_restoring_(true) {}

  [[nodiscard]] bool is_restoring() const { return is_restoring_; }
  [[nodiscard]] bool is_restored() const { return restored_ == bytes_.size(); }
  [[nodiscard]] std::string_view bytes() const { return bytes_; }

  void reserve(std::size_t bytes) {
    bytes_.reserve(bytes);
    prefault(bytes_.data(), bytes);
  }

  template <class... Values>
  void operator()(Values&... values) {
    (exchange(values), ...);
  }

 private:
  void require(std::size_t count, std::size_t bytes_each) const {
    if (is_restoring_ && count > (bytes_.size() - restored_) / bytes_each) throw RunError("an archive is too short");
  }

  void exchange_bytes(void* data, std::size_t size) {
    if (size == 0) return;
    if (is_restoring_) {
      require(size, 1);
      std::memcpy(data, bytes_.data() + std::exchange(restored_, restored_ + size), size);
    } else {
      bytes_.append(static_cast<const char*>(data), size);
    }
  }

  template <class Value>
  void exchange(Value& value) {
    if constexpr (std::is_trivially_copyable_v<Value>) {
      exchange_bytes(&value, sizeof value);
    } else {
      std::size_t size = value.size();
      exchange(size);
      require(size, sizeof *value.data());
      value.resize(size);
      exchange_bytes(value.data(), size * sizeof *value.data());
    }
  }

  void exchange(BigFloat& value) {
    mpfr_prec_t bits = value.bits();
    exchange(bits);
    require(static_cast<std::size_t>(bits - 1) / CHAR_BIT, 1);
    if (is_restoring_) value = BigFloat(bits);
    mpfr_ptr number = value.get();
    (*this)(number->_mpfr_sign, number->_mpfr_exp);
    // The limbs of 0 are undefined, and equal numbers must give equal bytes.
    if (mpfr_zero_p(number)) std::memset(mpfr_custom_get_significand(number), 0, mpfr_custom_get_size(bits));
    exchange_bytes(mpfr_custom_get_significand(number), mpfr_custom_get_size(bits));
  }

  void exchange(BigComplex& z) { (*this)(z.re, z.im); }

  std::string bytes_;
  std::size_t restored_ = 0;
  bool is_restoring_ = false;
};

}  // namespace escapade
