#include "device/program_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace escapade {

ProgramSource& ProgramSource::define(std::string_view macro, std::int64_t value) {
  text_ += fmt::format("#define {} {}\n", macro, value);
  return *this;
}

// A driver cannot see embedded files, so their #include lines are resolved here.
ProgramSource& ProgramSource::include(std::string_view file) {
  const auto embedded = std::ranges::find(kernel_files(), file, &EmbeddedFile::name);
  if (embedded == kernel_files().end()) throw std::logic_error(fmt::format("kernels/{} is not embedded", file));
  if (!included_.insert(embedded->name).second) return *this;
  std::string code(embedded->text);
  constexpr std::string_view directive = "\n#include \"";
  for (std::size_t at = code.find(directive); at != std::string::npos; at = code.find(directive, at)) {
    const std::size_t name = at + directive.size();
    include(code.substr(name, code.find('"', name) - name));
    code.insert(at + 1, "// ");
  }
  if (const std::size_t at = code.find("\n#pragma once"); at != std::string::npos) code.insert(at + 1, "// ");
  return append(fmt::format("kernels/{}", file), code);
}

ProgramSource& ProgramSource::append(std::string_view name, std::string_view code) {
  text_ += fmt::format("#line 1 \"{}\"\n{}\n", name, code);
  return *this;
}

}  // namespace escapade
