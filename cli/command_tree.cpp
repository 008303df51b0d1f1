#include "cli/command_tree.hpp"

namespace forager::cli {
namespace {

void add_flags(std::vector<config::Flag>& flags, const std::string& section) {
  static const std::vector<config::Flag> all = config::flags();
  for (const config::Flag& flag : all) {
    if (flag.key == section || flag.key.starts_with(section + ".")) flags.push_back(flag);
  }
}

void walk(const std::string& path, const Command& command,
          const std::function<void(const std::string&, const Command&)>& visit) {
  visit(path, command);
  for (const Command& child : command.subcommands) walk(path + " " + child.name, child, visit);
}

}  // namespace

const Command& root_command() {
  static const Command root{
      .name = "forager",
      .summary = "A web crawler and URL-dedup service",
      .details =
          "Forager keeps the URLs that it has seen in about the memory of a Bloom filter, yet its answers "
          "are exact. Results go to standard output, and messages to standard error. Run 'forager COMMAND "
          "--help' for a command's options.",
      .examples = {"forager demo", "forager crawl https://example.com/", "forager serve --resp 6379"},
      .subcommands = all_commands()};
  return root;
}

void each_command(const std::function<void(const std::string& path, const Command&)>& visit) {
  walk(root_command().name, root_command(), visit);
}

std::vector<config::Flag> setting_flags(const Command& command) {
  std::vector<config::Flag> flags;
  for (const std::string& section : command.settings) add_flags(flags, section);
  return flags;
}

std::vector<config::Flag> common_flags() {
  std::vector<config::Flag> flags;
  add_flags(flags, "data_dir");
  flags.push_back({.names = "-c,--config", .help = "A YAML file of settings.", .value_name = "FILE"});
  flags.push_back(
      {.names = "--set", .help = "Any setting; 'forager config' lists them.", .value_name = "KEY=VALUE"});
  add_flags(flags, "log");
  return flags;
}

Option as_option(const config::Flag& flag) {
  return {flag.names, flag.help, flag.value_name};
}

}  // namespace forager::cli
