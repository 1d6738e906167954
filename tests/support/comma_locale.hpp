// A German locale, which writes 1234.5 as 1.234,5, compiled into a folder for LOCPATH.
#pragma once

#include "support/scratch_folder.hpp"

namespace escapade {

class CommaLocale {
 public:
  static constexpr const char* name = "de_DE";

  CommaLocale() {
    const std::string command = "localedef -i de_DE -f ISO-8859-1 '" + folder_ / name + "'";
    if (std::system(command.c_str()) != 0) throw std::runtime_error("localedef fails; install the package locales");
  }

  [[nodiscard]] std::string folder() const { return folder_.path(); }

 private:
  ScratchFolder folder_;
};

}  // namespace escapade
