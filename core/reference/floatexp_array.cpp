#include "reference/floatexp_array.hpp"

#include <sys/mman.h>

#include "base/error.hpp"
#include "base/parallel.hpp"

namespace escapade {

FloatExpArray::~FloatExpArray() {
  if (data_ != nullptr) munmap(data_, capacity_ * sizeof(FloatExp));
}

void FloatExpArray::resize(std::size_t count) {
  if (count > capacity_) {
    reserve(count);
    prefault(data_ + size_, (count - size_) * sizeof(FloatExp));
  }
  size_ = count;
}

void FloatExpArray::reserve(std::size_t count) {
  constexpr std::size_t least_bytes = std::size_t{1} << 18;
  const std::size_t bytes = std::max(least_bytes, std::bit_ceil(count * sizeof(FloatExp)));
  void* pages = data_ == nullptr ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                                 : mremap(data_, capacity_ * sizeof(FloatExp), bytes, MREMAP_MAYMOVE);
  if (pages == MAP_FAILED) {
    throw RunError("the system refused {} bytes for the reference orbit; free some memory, or lower --max-iter", bytes);
  }
  // Huge pages spare most page faults. A system without them ignores the advice.
  madvise(pages, bytes, MADV_HUGEPAGE);
  data_ = static_cast<FloatExp*>(pages);
  capacity_ = bytes / sizeof(FloatExp);
}

}  // namespace escapade
