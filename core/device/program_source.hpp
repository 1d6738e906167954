// Joins macros, kernel files and generated code into the text of one OpenCL program.
#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "base/embedded_file.hpp"

namespace escapade {

class ProgramSource {
 public:
  ProgramSource& define(std::string_view macro, std::int64_t value);
  // Appends an embedded file, named relative to kernels/, after the files that it includes. Each comes only once.
  ProgramSource& include(std::string_view file);
  // Appends code under a #line directive, so that a build log calls it by `name`.
  ProgramSource& append(std::string_view name, std::string_view code);

  // Caps the registers of a work-item, where the compiler allows it, so that rarely run code does not lower occupancy.
  void limit_registers(unsigned count) { most_registers_ = count; }

  // Has floats divide and take roots exactly where the device can, so that the results are the same on all such
  // devices.
  void round_correctly() { rounds_correctly_ = true; }

  [[nodiscard]] bool rounds_correctly() const { return rounds_correctly_; }
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] unsigned most_registers() const { return most_registers_; }

 private:
  std::string text_;
  std::set<std::string_view> included_;
  unsigned most_registers_ = 0;
  bool rounds_correctly_ = false;
};

// Lists the files of kernels/, which the build embeds in the binary.
std::span<const EmbeddedFile> kernel_files();

}  // namespace escapade
