// Runs another program without a shell, and feeds it through a pipe.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/descriptor.hpp"

namespace escapade {

// The child has no terminal, and so gets no Ctrl-C. It is killed, with all that it has started, when this object is
// destroyed or this process ends in any way.
class Child {
 public:
  // The first word is looked up in PATH. The child has `output` as its descriptor 3, and the `inputs` as its
  // descriptors from 5 on. Throws RunError.
  Child(std::vector<std::string> command, int output, std::span<const int> inputs = {});
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  // Writes to the child's standard input. Returns false when the child has stopped reading.
  [[nodiscard]] bool write(std::string_view bytes);
  // Closes the child's input and waits for its end. Returns true when it exits with 0.
  [[nodiscard]] bool wait();
  // After `wait`, returns one line that says how the child ended and what it printed last.
  [[nodiscard]] std::string last_words() const;

 private:
  pid_t id_ = 0;  // The id is 0 once the child has been waited for.
  int status_ = 0;
  Descriptor input_;
  Descriptor messages_;  // A file in memory, which unlike a pipe never makes the child wait for a reader.
  Descriptor lifeline_;
};

// Starts a program that outlives this process, and has no input or output. Throws RunError.
void start_detached(std::vector<std::string> command);

}  // namespace escapade
