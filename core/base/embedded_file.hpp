// Describes a file that the build has put into the binary.
#pragma once

#include <string_view>

namespace escapade {

struct EmbeddedFile {
  std::string_view name;  // The name is relative to its folder.
  std::string_view text;
};

}  // namespace escapade
