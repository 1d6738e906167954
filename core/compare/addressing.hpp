// Times the memory-bound stages with their addresses spelled in several ways.
#pragma once

#include "compare/comparison.hpp"

namespace escapade {

struct AddressingForm {
  std::string_view name;  // This is the suffix of the form's kernels in kernels/compare/addressing.cl.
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
  std::uint64_t bytes = 0;  // Reads and writes both count.
  Summary time;             // The times are in milliseconds.

  [[nodiscard]] double gigabytes_per_second() const {
    return time.median > 0 ? static_cast<double>(bytes) / time.median / 1e6 : 0;
  }
};

struct AddressedJob {
  std::string_view kernel;
  std::string order;            // The order is empty for a kernel that takes no permutation.
  std::vector<Transfer> forms;  // The forms are in the order of addressing_forms.
  Transfer copy;                // A plain copy is timed in the same rounds.
};

struct AddressingStudy {
  std::string device;
  Size size;
  Repeats repeats;
  std::vector<AddressedJob> jobs;
};

// Throws InputError for what no device could run: an order that depends on a view, or buffers past 32-bit offsets.
void check_addressing(Size size, const std::vector<Execution>& orders);

// Throws RunError when a form's output differs from what the host computes.
AddressingStudy study_addressing(Device& device, Size size, const std::vector<Execution>& orders, Repeats repeats,
                                 const Progress& progress = {});

}  // namespace escapade
