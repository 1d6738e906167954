// Implements the `manual` command, which makes the man page from the table of commands.
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text_file.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"

namespace escapade {
namespace {

constexpr std::string_view manual_start = R"(.TH ESCAPADE 1 "" "escapade )" ESCAPADE_VERSION R"(" "User Commands"
.ad l
.nh
.SH NAME
escapade \- render escape-time fractals with OpenCL
.SH SYNOPSIS
.B escapade
.I COMMAND
.RI [ SCENE ...]
.RI [ FLAG ...]
.br
.B escapade \-\-help
|
.B \-\-version
.SH DESCRIPTION
Escapade draws the Mandelbrot set, its kin, their Julia sets and typed formulas, on the GPU if there is one, else on
the CPU. Flags override scene files. Data goes to standard output; progress, timings and logs go to standard error.
Defaults are in parentheses.
)";

constexpr std::string_view manual_end = R"(.SH EXIT STATUS
0 is success, 1 a failed run, and 2 bad input.
.SH FILES
.TP
.I $XDG_CACHE_HOME/escapade
Compiled kernels; without that variable,
.IR \(ti/.cache/escapade .
.TP
.I PREFIX/share/escapade
Example scenes, and scripts for batches and clusters.
.TP
.I PREFIX/share/doc/escapade
The full documentation.
.SH EXAMPLES
.nf
escapade render \-\-center 0,1 \-\-zoom 1e100 \-o deep.png
escapade zoom deep.png \-\-seconds 60 \-o deep.mp4
.fi
.SH SEE ALSO
.BR ffmpeg (1)
)";

// Escapes a line of text, so that roff shows it as it is, whatever encoding roff expects.
std::string roff(std::string_view text) {
  std::string result = "\\&";
  for (const wchar_t code : code_points(text)) {
    switch (code) {
      case '\\': result += "\\e"; break;
      case '-': result += "\\-"; break;
      case '^': result += "\\(ha"; break;
      case '|': result += "|\\:"; break;
      default: result += fmt::format(fmt::runtime(code < 0x80 ? "{:c}" : "\\[u{:04X}]"), static_cast<int>(code));
    }
  }
  return result;
}

std::string manual_entry(const Flag& flag) {
  const std::string letter = flag.letter != 0 ? fmt::format(R"(\fB\-{}\fR, )", flag.letter) : "";
  return fmt::format(".TP\n{}\\fB{}\\fR {}\n{}\n", letter, roff("--" + flag.name), roff(flag.form), roff(flag.help));
}

// Returns a command's section. Flags that the first command has too are only named, and not described again.
std::string manual_section(const Command& command, const Command& first) {
  std::string text = fmt::format(".SH escapade {}\n{}.\n", command.name, roff(command.summary));
  if (!command.operand.name.empty())
    text += fmt::format(".TP\n.I {}\n{}\n", command.operand.name, roff(command.operand.help));
  std::vector<std::string> groups;
  std::map<std::string, std::string> entries;
  std::vector<std::string> shared;
  for (const Flag& flag : command.flags) {
    if (&command != &first && std::ranges::count(first.flags, flag) > 0) {
      shared.push_back(roff("--" + flag.name));
      continue;
    }
    if (!entries.contains(flag.group)) groups.push_back(flag.group);
    entries[flag.group] += manual_entry(flag);
  }
  for (const std::string& group : groups) text += fmt::format(".SS {}\n{}", group, entries[group]);
  if (!shared.empty()) text += fmt::format(".SS As for {}\n{}\n", first.name, fmt::join(shared, ",\n"));
  return text;
}

void run_manual(const Arguments& /*arguments*/) {
  const std::vector<Command> commands = all_commands();
  std::string page(manual_start);
  for (const Command& command : commands) page += manual_section(command, commands.front());
  print_data(page.append(manual_end));
}

}  // namespace

Command manual_command() { return {"manual", "Print the man page, which man -l - shows", {}, {}, run_manual}; }

}  // namespace escapade
