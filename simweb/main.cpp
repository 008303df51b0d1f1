// The simweb program: a simulated web for tests and benchmarks.
#include <csignal>
#include <fstream>
#include <iostream>
#include <span>

#include <fmt/core.h>
#include <unistd.h>

#include "base/ascii.hpp"
#include "base/error.hpp"
#include "base/resources.hpp"
#include "simweb/server.hpp"

namespace forager::simweb {
namespace {

constexpr std::string_view usage = R"(Usage: simweb [demo] [KEY=VALUE...]

Serves a simulated web on loopback, and prints its port, first seed and right answer as a line of JSON.
Each line on standard input is answered with the totals so far; a number on it first ages the pages by
that many milliseconds. It stops when standard input closes.

  demo                    start from the demo's settings, not the defaults below
  seconds=3600            stop after this long in any case
  seed_file=              write every host's front page here
)";

struct Options {
  Settings settings;
  unsigned seconds = 3600;
  std::string seed_file;
};

Options parse_options(std::span<char*> arguments) {
  Options options;
  if (!arguments.empty() && arguments.front() == std::string_view("demo")) {
    options.settings = demo_settings();
    arguments = arguments.subspan(1);
  }
  for (std::string_view value : arguments) {
    const std::string_view key = ascii::take_until(value, '=');
    if (key == "seed_file") {
      options.seed_file = value;
    } else if (key == "seconds") {
      options.seconds = ascii::to_number<unsigned>(value).value_or(0);
      if (options.seconds == 0) throw UsageError("seconds must be a whole number above 0");
    } else {
      assign(options.settings, key, value);
    }
  }
  return options;
}

void write_seeds(const Server& server, const std::string& path) {
  std::ofstream file(path);
  for (std::uint64_t host = 0; host < server.web().settings().hosts; ++host)
    file << server.seed(host) << '\n';
  if (!file.flush()) throw_errno("cannot write " + path);
}

void print_line(const std::string& line) {
  std::cout << line << '\n' << std::flush;
}

void serve(const Options& options) {
  // A crawler may keep a connection to every host.
  raise_open_file_limit();
  // NOLINTNEXTLINE(bugprone-signal-handler): _exit is safe in a handler, and nothing needs saving.
  std::signal(SIGALRM, [](int /*signal*/) { ::_exit(0); });
  ::alarm(options.seconds);

  Server server(options.settings);
  if (!options.seed_file.empty()) write_seeds(server, options.seed_file);
  const Settings& settings = server.web().settings();
  const Expected expected = server.web().expected();
  print_line(fmt::format(R"({{"port":{},"seed":"{}","hosts":{},"pages":{},"broken":{},"redirects":{},)"
                         R"("disallowed":{},"outside":{},"failures":{}}})",
                         settings.port, server.seed(0), settings.hosts, expected.pages, expected.broken,
                         expected.redirects, expected.disallowed, expected.outside, expected.failures));

  for (std::string line; std::getline(std::cin, line);) {
    server.advance(Duration(ascii::to_number<std::uint64_t>(line).value_or(0)));
    const Totals totals = server.totals();
    print_line(fmt::format(R"({{"requests":{},"pages":{},"distinct_pages":{},"not_modified":{},"bytes":{}}})",
                           totals.requests, totals.pages, totals.distinct_pages, totals.not_modified,
                           totals.bytes));
  }
}

}  // namespace
}  // namespace forager::simweb

int main(int argc, char** argv) {
  using namespace forager;
  const auto arguments = std::span(argv, argc).subspan(1);
  try {
    if (!arguments.empty() && arguments.front() == std::string_view("--help")) {
      std::cout << simweb::usage << simweb::describe_settings();
    } else {
      simweb::serve(simweb::parse_options(arguments));
    }
    return 0;
  } catch (const UsageError& error) {
    std::cerr << "simweb: " << error.what() << "; see simweb --help\n";
    return 2;
  } catch (const std::exception& error) {
    std::cerr << "simweb: " << error.what() << '\n';
    return 1;
  }
}
