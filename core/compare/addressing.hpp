// Times the memory-bound stages with their addresses spelled in several ways.
#pragma once

#include "compare/comparison.hpp"

namespace escapade {

struct AddressingForm {
  std::string_view name;  // Ends the names of its kernels in kernels/compare/addressing.cl.
  std::string_view spelling;
  unsigned pixels_an_item;
};

constexpr std::array<AddressingForm, 7> addressing_forms{{{"index64", "base[ulong]", 1},
                                                          {"index32", "base[uint]", 1},
                                                          {"bytes32", "(char*)base + uint", 1},
                                                          {"pointer8", "(base + offset)[i]", 8},
                                                          {"offset8", "base[offset + i]", 8},
                                                          {"strided8", "(base + offset)[i * group]", 8},
                                                          {"vector8", "vector loads", 8}}};

struct Transfer {
  std::uint64_t bytes = 0;  // Read and written.
  Summary time;             // In milliseconds.

  [[nodiscard]] double gigabytes_per_second() const {
    return time.median > 0 ? static_cast<double>(bytes) / time.median / 1e6 : 0;
  }
};

struct AddressedJob {
  std::string_view kernel;
  std::string order;            // Empty for a kernel that takes no permutation.
  std::vector<Transfer> forms;  // As addressing_forms lists them.
  Transfer copy;                // Timed in the same rounds.
};

struct AddressingStudy {
  std::string device;
  Size size;
  Repeats repeats;
  std::vector<AddressedJob> jobs;
};

// Throws InputError for what no device could run: an order that depends on a view, or buffers past 32-bit offsets.
void check_addressing(Size size, const std::vector<Execution>& orders);

// Throws RunError when a form's output is not what the host works out.
AddressingStudy study_addressing(Device& device, Size size, const std::vector<Execution>& orders, Repeats repeats,
                                 const Progress& progress = {});

}  // namespace escapade
