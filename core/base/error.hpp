// Declares the exceptions with which a job fails. A message names the input, the cause and the remedy.
#pragma once

#include <fmt/format.h>

#include <functional>
#include <stdexcept>
#include <utility>

namespace escapade {

class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// The user asked for something that cannot be done. The command line exits with 2.
class InputError : public Error {
  using Error::Error;
};

// The request was valid, but the machine could not carry it out. The command line exits with 1.
class RunError : public Error {
  using Error::Error;
};

// A Warn is told of what deserves the user's attention, but does not stop the work.
using Warn = std::function<void(std::string_view)>;

// Runs `work`, and puts the context, such as a file's name and a line, in front of an InputError from it.
template <class Work>
auto with_context(std::string_view context, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError("{}: {}", context, error.what());
  }
}

}  // namespace escapade
