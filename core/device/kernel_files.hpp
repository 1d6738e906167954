// Lists the files of kernels/, which the build embeds in the binary.
#pragma once

#include <span>
#include <string_view>

namespace escapade {

struct KernelFile {
  std::string_view name;  // The name is relative to kernels/.
  std::string_view text;
};

std::span<const KernelFile> kernel_files();

}  // namespace escapade
