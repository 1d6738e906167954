#include "command.hpp"

#include <CLI/CLI.hpp>
#include <span>

#include "base/error.hpp"
#include "base/names.hpp"
#include "console.hpp"

namespace escapade {
namespace {

// CLI11 only sorts the words. It reads numbers too loosely, so every value stays text.
void declare(CLI::App& app, const Command& command, Arguments& arguments) {
  CLI::App* const parser = app.add_subcommand(command.name, command.summary)->ignore_case()->allow_extras();
  if (!command.operand.empty()) {
    parser->add_option(command.operand, command.operand_help)
        ->expected(0, -1)
        ->allow_extra_args()
        ->each([&arguments](const std::string& value) { arguments.operands.push_back(value); });
  }
  for (const Flag& flag : command.flags) {
    const std::string names = (flag.letter != 0 ? fmt::format("-{},--", flag.letter) : "--") + flag.name;
    const std::string& help = flag.help;
    CLI::Option* const option =
        flag.form.empty() ? parser->add_flag(names, help) : parser->add_option(names, help)->type_name(flag.form);
    option->group(flag.group)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    option->each([&arguments, &flag](const std::string& value) { arguments.flags[flag.name].push_back(value); });
  }
}

[[noreturn]] void reject_word(const Command& command, const std::string& word) {
  if (!word.starts_with("--")) {
    throw InputError("{} is not expected here; put a value with spaces in quotes, or see `escapade {} --help`",
                     shown(word), command.name);
  }
  const std::string name = word.substr(2, word.find('=') - 2);
  throw InputError("--{} is not a flag of {}; did you mean --{}? `escapade {} --help` lists them", shown(name),
                   command.name, nearest_word(name, names_in(command.flags)), command.name);
}

// CLI11 takes the next word as the value of "--flag=", and would hide the mistake.
void reject_empty_values(int argc, const char* const* argv) {
  for (const std::string_view word : std::span(argv, argc)) {
    if (word.starts_with("--") && word.find('=') == word.size() - 1) {
      throw InputError("{}: the value is missing; write it after the = sign", word);
    }
  }
}

}  // namespace

void dispatch(const std::vector<Command>& commands, int argc, const char* const* argv) {
  CLI::App app("Renders escape-time fractals with OpenCL.", "escapade");
  app.set_version_flag("--version", "escapade " ESCAPADE_VERSION);
  app.require_subcommand(0, 1)->allow_extras();
  app.get_formatter()->column_width(34);
  Arguments arguments;
  for (const Command& command : commands) declare(app, command, arguments);

  reject_empty_values(argc, argv);
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    return print_data(app.help());
  } catch (const CLI::CallForVersion& version) {
    return print_data(std::string(version.what()) + "\n");
  } catch (const CLI::ParseError& error) {
    throw InputError("{}; --help shows how to write it", error.what());
  }

  const std::vector<std::string> unknown = app.remaining(true);
  for (const Command& command : commands) {
    if (!app.got_subcommand(command.name)) continue;
    for (const std::string& word : unknown) {
      if (word != "--") reject_word(command, word);
    }
    return command.run(arguments);
  }
  throw InputError("{}; start with {}, as in `escapade render -o picture.png`, or see --help",
                   unknown.empty() ? "no command is given" : shown(unknown.front()) + " is not a command",
                   list_choices(names_in(commands)));
}

}  // namespace escapade
