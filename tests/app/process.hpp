// Runs the built program, or the one whose whole path is in ESCAPADE, from a shell in a folder of its own.
#pragma once

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <string>

#include "support/scratch_folder.hpp"

namespace escapade {

struct Outcome {
  int code = -1;   // -1 when a signal ended the process.
  int signal = 0;  // 0 when it exited.
  std::string out;
  std::string err;
};

class Shell {
 public:
  // Where the commands run. It holds only what they and the test put there.
  [[nodiscard]] const ScratchFolder& folder() const { return folder_; }

  // In the line, $ESCAPADE is the program and $EMPTY is an empty folder.
  [[nodiscard]] pid_t start(const std::string& line) const {
    std::string shell = "sh";
    std::string option = "-c";
    std::string script = R"(cd "$0" && exec >"$1/out" 2>"$1/err" && ESCAPADE=$2 EMPTY=$3 && )" + line;
    const char* const other = std::getenv("ESCAPADE");
    std::array<std::string, 4> paths{folder_.path(), logs_.path(), other != nullptr ? other : ESCAPADE_PROGRAM,
                                     empty_.path()};
    const std::array<char*, 8> words{shell.data(),    option.data(),   script.data(),  paths[0].data(),
                                     paths[1].data(), paths[2].data(), paths[3].data()};
    // A suite that runs in the background inherits an ignored SIGINT.
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    pid_t process = 0;
    const int error = posix_spawnp(&process, "sh", nullptr, &attributes, words.data(), environ);
    posix_spawnattr_destroy(&attributes);
    if (error != 0) throw std::system_error(error, std::generic_category(), "sh");
    return process;
  }

  [[nodiscard]] Outcome finish(pid_t process) const {
    int status = 0;
    if (waitpid(process, &status, 0) < 0) throw std::system_error(errno, std::generic_category(), "waitpid");
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, WIFSIGNALED(status) ? WTERMSIG(status) : 0,
            read_file(logs_ / "out"), read_file(logs_ / "err")};
  }

  [[nodiscard]] Outcome run(const std::string& line) const { return finish(start(line)); }
  [[nodiscard]] Outcome escapade(const std::string& words) const { return run("\"$ESCAPADE\" " + words); }
  // Any attempt to open a device then ends with exit code 1.
  [[nodiscard]] Outcome without_opencl(const std::string& words) const {
    return run(R"(unset OCL_ICD_FILENAMES && OCL_ICD_VENDORS=$EMPTY "$ESCAPADE" )" + words);
  }

 private:
  ScratchFolder folder_;
  ScratchFolder logs_;
  ScratchFolder empty_;
};

}  // namespace escapade
