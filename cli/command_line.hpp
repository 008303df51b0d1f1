// Reads the command line against the commands' descriptions.
#pragma once

#include "cli/command.hpp"
#include "config/load.hpp"

namespace forager::cli {

struct Invocation {
  const Command* command = nullptr;
  Arguments arguments;
  std::optional<std::string> settings_file;
  std::vector<config::Override> overrides;  // In the order given.
};

// Gives nothing once it has printed the help or the version that was asked for. Throws UsageError.
std::optional<Invocation> parse_command_line(int argc, char** argv);

}  // namespace forager::cli
