// Another program, started without a shell and fed through a pipe.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/descriptor.hpp"

namespace escapade {

// It has no terminal, and so gets no Ctrl-C. It is killed, with all that it has started, when this object is destroyed
// or this process ends in any way.
class Child {
 public:
  // The first word is looked up in PATH. The child has `output` as its descriptor 3. Throws RunError.
  Child(std::vector<std::string> command, int output);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  // To its standard input. False when it has stopped reading.
  [[nodiscard]] bool write(std::span<const std::uint8_t> bytes);
  // Ends its input and waits. True when it exits with 0.
  [[nodiscard]] bool wait();
  // After `wait`: how it ended and the last lines that it printed, on one line.
  [[nodiscard]] std::string last_words() const;

 private:
  void listen();

  pid_t id_ = 0;  // 0 once it has been waited for.
  int status_ = 0;
  Descriptor input_;
  Descriptor messages_;
  Descriptor lifeline_;
  std::string tail_;
};

}  // namespace escapade
