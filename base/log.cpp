#include "base/log.hpp"

#include <array>
#include <atomic>

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <unistd.h>

#include "base/printable.hpp"

namespace forager::log {
namespace {

std::atomic<Level> threshold = Level::info;

spdlog::logger make_logger() {
  spdlog::logger logger("forager", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  // On a terminal a line first erases the progress line, which is redrawn below it.
  logger.set_pattern(::isatty(STDERR_FILENO) ? "\r\033[K%v" : "%v");
  return logger;
}

}  // namespace

void set_level(Level level) {
  threshold = level;
}

bool enabled(Level level) {
  return level >= threshold.load(std::memory_order_relaxed);
}

void write(Level level, std::string_view message) {
  if (!enabled(level)) return;
  static constexpr std::array<std::string_view, 4> prefixes{"debug: ", "", "warning: ", "error: "};
  static spdlog::logger logger = make_logger();
  const std::string line = std::string(prefixes.at(static_cast<std::size_t>(level))) + printable(message);
  logger.log(spdlog::level::info, spdlog::string_view_t(line));
}

}  // namespace forager::log
