#include "device/program_source.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "device/kernel_files.hpp"

namespace escapade {

ProgramSource& ProgramSource::define(std::string_view macro, std::int64_t value) {
  text_ += fmt::format("#define {} {}\n", macro, value);
  return *this;
}

ProgramSource& ProgramSource::include(std::string_view file) {
  for (const KernelFile& embedded : kernel_files()) {
    if (embedded.name == file) return append(fmt::format("kernels/{}", file), embedded.text);
  }
  throw std::logic_error(fmt::format("kernels/{} is not embedded", file));
}

ProgramSource& ProgramSource::append(std::string_view name, std::string_view code) {
  text_ += fmt::format("#line 1 \"{}\"\n{}\n", name, code);
  return *this;
}

}  // namespace escapade
