#include <algorithm>

#include <fmt/format.h>

#include "cli/command_tree.hpp"

namespace forager::cli {
namespace {

std::vector<Option> all_options(const Command& command) {
  std::vector<Option> options = command.options;
  for (const auto& flags : {setting_flags(command), common_flags()})
    std::ranges::transform(flags, std::back_inserter(options), as_option);
  options.push_back({"-h,--help", "Print the help."});
  if (&command == &root_command()) options.push_back({"--version", "Print the version."});
  return options;
}

std::vector<std::string> all_paths() {
  std::vector<std::string> paths;
  each_command([&](const std::string& path, const Command& /*command*/) { paths.push_back(path); });
  return paths;
}

bool takes_file(const Option& option) {
  const std::string& word = option.is_named() ? option.value : option.names;
  return word == "FILE" || word == "FILTER" || word == "SEED";
}

bool takes_folder(const Option& option) {
  return option.value == "DIR";
}

// The first sentence, without the characters that a shell's quoting or zsh's brackets would act on.
std::string label(std::string_view help) {
  std::string text(help.substr(0, help.find(". ")));
  if (text.ends_with('.')) text.pop_back();
  std::erase_if(text, [](char c) { return std::string_view("\"\\$`[]").find(c) != std::string_view::npos; });
  return text;
}

// Each case of the script sets `words` to what may come next, or asks for file names.
std::string bash_offer(const Option& option) {
  if (takes_folder(option)) return "compopt -o dirnames";
  if (takes_file(option)) return "compopt -o default";
  return fmt::format("words='{}'", fmt::join(option.choices(), " "));
}

void print_bash_cases(const std::string& path, const Command& command) {
  std::vector<std::string> flags;
  Option positional;
  for (const Option& option : all_options(command)) {
    if (!option.is_named()) {
      positional = option;
      continue;
    }
    for (const std::string& name : option.all_names()) {
      flags.push_back(name);
      if (!option.value.empty()) fmt::print("    '{},{},'*) {} ;;\n", path, name, bash_offer(option));
    }
  }
  for (const Command& child : command.subcommands) positional.value += child.name + "|";
  fmt::print("    '{},'*,-*) words='{}' ;;\n", path, fmt::join(flags, " "));
  fmt::print("    '{},'*) {} ;;\n", path, bash_offer(positional));
}

void print_bash() {
  fmt::print(R"sh(# shellcheck shell=bash
_forager() {{
  local current=$2 previous=$3 path=forager word words=
  # Bash makes three words of --name=value.
  if [[ $previous == = ]]; then previous=${{COMP_WORDS[COMP_CWORD - 2]}}; fi
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case "$path $word" in '{}') path+=" $word" ;; esac
  done
  case "$path,$previous,$current" in
)sh",
             fmt::join(all_paths(), "' | '"));
  each_command(print_bash_cases);
  fmt::print(R"sh(  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -F _forager forager
)sh");
}

std::string zsh_offer(const Option& option) {
  if (takes_folder(option)) return "_files -/";
  if (takes_file(option)) return "_files";
  return option.choices().empty() ? " " : fmt::format("({})", fmt::join(option.choices(), " "));
}

void print_zsh_function(std::string path, const Command& command) {
  std::ranges::replace(path, ' ', '_');
  fmt::print("_{}() {{\n  local context state state_descr line\n  local -A opt_args\n  _arguments", path);
  for (const Option& option : all_options(command)) {
    if (!option.is_named()) {
      fmt::print(" \\\n    \"{}:{}:{}\"", option.many ? "*" : "", option.names, zsh_offer(option));
      continue;
    }
    const std::string value = option.value.empty() ? "" : ":" + option.value + ":" + zsh_offer(option);
    for (const std::string& name : option.all_names()) {
      fmt::print(" \\\n    \"*{}{}[{}]{}\"", name, value.empty() || name.size() == 2 ? "" : "=",
                 label(option.help), value);
    }
  }
  if (!command.subcommands.empty()) {
    fmt::print(" \\\n    ':command:->command' '*::argument:->argument'\n  local -a names=(\n");
    for (const Command& child : command.subcommands)
      fmt::print("    \"{}:{}\"\n", child.name, label(child.summary));
    fmt::print(R"sh(  )
  case $state in
    command) _describe command names ;;
    argument) (( $+functions[_{0}_$words[1]] )) && _{0}_$words[1] ;;
  esac)sh",
               path);
  }
  fmt::print("\n}}\n");
}

void print_zsh() {
  fmt::print("#compdef forager\n");
  each_command(print_zsh_function);
  fmt::print("if [[ $funcstack[1] == _forager ]]; then _forager \"$@\"; else compdef _forager forager; fi\n");
}

std::string fish_offer(const Option& option) {
  if (takes_folder(option)) return "-f -a '(__fish_complete_directories)'";
  if (takes_file(option)) return "-F";
  return fmt::format("-f -a '{}'", fmt::join(option.choices(), " "));
}

void print_fish_lines(const std::string& path, const Command& command) {
  const std::string start = fmt::format("complete -c forager -n '__forager_at {}'", path);
  for (const Command& child : command.subcommands)
    fmt::print("{} -a {} -d \"{}\"\n", start, child.name, label(child.summary));
  for (const Option& option : all_options(command)) {
    std::string line = start;
    if (option.is_named()) {
      for (const std::string& name : option.all_names())
        line += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
      line += fmt::format(" -d \"{}\"{}", label(option.help), option.value.empty() ? "" : " -r");
    }
    fmt::print("{} {}\n", line, fish_offer(option));
  }
}

void print_fish() {
  fmt::print(R"sh(function __forager_at
  set -l path forager
  for word in (commandline -opc)[2..]
    contains -- "$path $word" '{}'; and set path "$path $word"
  end
  test "$path" = "$argv"
end
complete -c forager -f
)sh",
             fmt::join(all_paths(), "' '"));
  each_command(print_fish_lines);
}

int run(const Arguments& arguments, const Settings& /*settings*/) {
  const std::string& shell = arguments.list("SHELL").back();
  if (shell == "bash") print_bash();
  if (shell == "zsh") print_zsh();
  if (shell == "fish") print_fish();
  return 0;
}

}  // namespace

Command completion_command() {
  return {
      .name = "completion",
      .summary = "Print the completion script for a shell",
      .details = "Installing Forager puts these scripts where the shells find them.",
      .examples = {"source <(forager completion bash)"},
      .options =
          {{.names = "SHELL", .help = "bash, zsh or fish.", .value = "bash|zsh|fish", .required = true}},
      .run = run,
  };
}

}  // namespace forager::cli
