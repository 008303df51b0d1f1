#include <cstdio>
#include <exception>

#include "base/error.hpp"
#include "base/log.hpp"
#include "cli/command_line.hpp"
#include "cli/signals.hpp"
#include "config/settings.hpp"

namespace forager::cli {
namespace {

int run(int argc, char** argv) {
  tame_broken_pipes();
  const std::optional<Invocation> invocation = parse_command_line(argc, argv);
  if (!invocation) return 0;
  const Settings settings = config::load(invocation->settings_file, invocation->overrides);
  log::set_level(settings.log.level);
  const int status = invocation->command->run(invocation->arguments, settings);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw_errno("cannot write to standard output");
  return status;
}

}  // namespace
}  // namespace forager::cli

int main(int argc, char** argv) {
  using forager::log::Level;
  try {
    return forager::cli::run(argc, argv);
  } catch (const forager::UsageError& error) {
    forager::log::write(Level::error, error.what());
    return 2;
  } catch (const std::exception& error) {
    forager::log::write(Level::error, error.what());
    return 1;
  }
}
