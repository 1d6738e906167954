// Implements the `completions` command, which makes a script for each shell from the table of commands.
#include <fmt/ranges.h>

#include <array>

#include "base/names.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "color/palette.hpp"
#include "formula/formula.hpp"

namespace escapade {
namespace {

enum class Paths { None, Files, Folders };

// Holds the completions that a shell can offer for a value.
struct Offer {
  std::vector<std::string_view> words;
  Paths paths = Paths::None;
  bool is_list = false;  // The value is a list of the words, separated by commas.

  [[nodiscard]] std::string spaced() const { return fmt::format("{}", fmt::join(words, " ")); }
};

// Reads a form such as "auto|linear|FILE.npy,...", in which capitals stand for a kind of value.
Offer offer_for(const Flag& flag) {
  constexpr std::string_view list_mark = ",...";
  Offer offer;
  std::string_view form = flag.form;
  offer.is_list = form.ends_with(list_mark);
  if (offer.is_list) form.remove_suffix(list_mark.size());
  if (flag.name == "formula") offer.words = formula_names();
  if (flag.name == "palette") offer.words = names_in(built_in_palettes());
  for (const std::string_view part : split(form, '|')) {
    if (part.starts_with("FILE") || part == "PATH") offer.paths = Paths::Files;
    if (part == "FOLDER") offer.paths = Paths::Folders;
    if (part.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string_view::npos) {
      if (!part.empty()) offer.words.push_back(part);
    }
  }
  return offer;
}

Offer offer_for(const Command& command) {
  const bool takes_files = !command.operand.name.empty() && command.operand.choices.empty();
  return {command.operand.choices, takes_files ? Paths::Files : Paths::None};
}

// Quotes the text so that bash, zsh and fish all read it literally.
std::string shell_word(std::string_view text) { return '"' + backslashed(text, "\"$\\") + '"'; }

constexpr std::string_view bash_frame = R"(# Completes escapade in bash. Printed by `escapade completions bash`.
_escapade() {{
  local word=$2 flag=$3 words= paths= list= head=
  # Bash splits --flag=value into three words.
  [[ $flag == = ]] && flag=${{COMP_WORDS[COMP_CWORD - 2]}}
  if ((COMP_CWORD == 1)); then
    words="{} --help --version"
  else
    [[ $word == -* && $flag != -o ]] && flag=-
    case "${{COMP_WORDS[1]}} $flag" in
{}    esac
  fi
  [[ $list && $word == *,* ]] && head=${{word%,*}},
  mapfile -t COMPREPLY < <(compgen -P "$head" -W "$words" -- "${{word#"$head"}}")
  [[ -z $paths ]] || compopt -o "$paths"
}}
complete -F _escapade escapade
)";

std::string bash_case(std::string_view pattern, const Offer& offer) {
  std::string line = fmt::format("      {})", pattern);
  if (!offer.words.empty()) line += " words=" + shell_word(offer.spaced());
  if (offer.paths != Paths::None) line += offer.paths == Paths::Files ? " paths=default" : " paths=dirnames";
  return line + (offer.is_list ? " list=yes ;;\n" : " ;;\n");
}

std::string bash_script(const std::vector<Command>& commands) {
  std::string cases;
  for (const Command& command : commands) {
    std::vector<std::string> names;
    for (const Flag& flag : command.flags) {
      names.push_back("--" + flag.name);
      if (flag.form.empty()) continue;
      std::string pattern = fmt::format("'{} --{}'", command.name, flag.name);
      if (flag.letter != 0) pattern += fmt::format(" | '{} -{}'", command.name, flag.letter);
      cases += bash_case(pattern, offer_for(flag));
    }
    cases += bash_case(fmt::format("'{} -'", command.name), {{names.begin(), names.end()}});
    cases += bash_case(fmt::format("'{} '*", command.name), offer_for(command));
  }
  return fmt::format(bash_frame, fmt::join(names_in(commands), " "), cases);
}

constexpr std::string_view zsh_frame = R"(#compdef escapade
# Completes escapade in zsh. Printed by `escapade completions zsh`.
if ((CURRENT == 2)); then
  local -a choices=(
{}    '--help:Print help' '--version:Print the version')
  _describe command choices
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)";

// Returns the ":message:action" part of a specification for zsh's _arguments.
std::string zsh_value(std::string_view form, const Offer& offer) {
  std::string action = " ";
  const std::string files = offer.paths == Paths::Folders ? "_files -/" : "_files";
  if (offer.words.empty()) {
    if (offer.paths != Paths::None) action = files;
  } else {
    action = fmt::format("{}compadd - {}", offer.is_list ? "_sequence " : "", offer.spaced());
    action = offer.paths == Paths::None ? " " + action : fmt::format("{{{} || {}}}", action, files);
  }
  return fmt::format(":{}:{}", backslashed(form, ":"), action);
}

std::string zsh_script(const std::vector<Command>& commands) {
  std::string summaries;
  std::string cases;
  for (const Command& command : commands) {
    summaries += fmt::format("    {}\n", shell_word(command.name + ":" + command.summary));
    cases += fmt::format("  {}) _arguments -S", command.name);
    for (const Flag& flag : command.flags) {
      const bool has_value = !flag.form.empty();
      const std::string rest =
          fmt::format("[{}]{}", backslashed(flag.help, "[]:"), has_value ? zsh_value(flag.form, offer_for(flag)) : "");
      cases += " \\\n    " + shell_word(fmt::format("*--{}{}{}", flag.name, has_value ? "=" : "", rest));
      if (flag.letter != 0) cases += " \\\n    " + shell_word(fmt::format("*-{}{}", flag.letter, rest));
    }
    if (!command.operand.name.empty())
      cases += " \\\n    " + shell_word("*" + zsh_value(command.operand.name, offer_for(command)));
    cases += " ;;\n";
  }
  return fmt::format(zsh_frame, summaries, cases);
}

constexpr std::string_view fish_frame = R"(# Completes escapade in fish. Printed by `escapade completions fish`.
function __escapade_in
    set -l words (commandline -opc)
    test "$words[2]" = "$argv[1]"
end
function __escapade_list
    set -l head (commandline -ct | string replace -r -- '^--[^=]*=' '' | string replace -r -- '[^,]*$' '')
    printf '%s\n' "$head"$argv
end
complete -c escapade -f
complete -c escapade -n "__escapade_in ''" -l help -d 'Print help'
complete -c escapade -n "__escapade_in ''" -l version -d 'Print the version'
)";

std::string fish_values(const Offer& offer) {
  if (offer.paths == Paths::Folders) return " -f -a '(__fish_complete_directories)'";
  std::string options = offer.paths == Paths::Files ? " -F" : " -f";
  if (offer.words.empty()) return options;
  return options + " -a " + shell_word(offer.is_list ? "(__escapade_list " + offer.spaced() + ")" : offer.spaced());
}

std::string fish_script(const std::vector<Command>& commands) {
  std::string script(fish_frame);
  for (const Command& command : commands) {
    script += fmt::format("complete -c escapade -n \"__escapade_in ''\" -a {} -d {}\n", command.name,
                          shell_word(command.summary));
    const std::string start = fmt::format("complete -c escapade -n '__escapade_in {}'", command.name);
    script += start + fish_values(offer_for(command)) + "\n";
    for (const Flag& flag : command.flags) {
      script += fmt::format("{} -l {} -d {}", start, flag.name, shell_word(flag.help));
      if (flag.letter != 0) script += fmt::format(" -s {}", flag.letter);
      script += flag.form.empty() ? "\n" : " -r" + fish_values(offer_for(flag)) + "\n";
    }
  }
  return script;
}

constexpr std::array<Named<std::string (*)(const std::vector<Command>&)>, 3> shells{
    {{"bash", bash_script}, {"zsh", zsh_script}, {"fish", fish_script}}};

void run_completions(const Arguments& arguments) {
  std::vector<Command> commands = all_commands();
  for (Command& command : commands) command.flags.push_back({"help", "", "", "Print help", 'h'});
  for (const auto& [name, script] : shells) {
    if (arguments.operands.size() == 1 && lower_case(arguments.operands[0]) == name)
      return print_data(script(commands));
  }
  throw InputError("completions: name one shell: {}", list_choices(names_in(shells)));
}

}  // namespace

Command completions_command() {
  return {"completions",
          "Print the script that completes these commands in a shell",
          {"SHELL", list_choices(names_in(shells)), names_in(shells)},
          {},
          run_completions};
}

}  // namespace escapade
