#include "cli/command.hpp"
#include "cli/service.hpp"
#include "cli/signals.hpp"

namespace forager::cli {
namespace {

int run(const Arguments& /*arguments*/, const Settings& settings) {
  const StopSignal stop;
  const Service service(settings);
  stop.wait();
  return 0;
}

}  // namespace

Command serve_command() {
  return {
      .name = "serve",
      .summary = "Run the dedup service without a crawl",
      .details =
          "Serves named exact sets over HTTP and, with --resp, the Redis protocol, until Ctrl-C. What a "
          "client has been told is on disk in the data folder. The dashboard also shows the folder's crawl "
          "or, with --cluster, the cluster's.\nAny address but loopback needs a token, from FORAGER_TOKEN or "
          "service.token.",
      .examples = {"forager serve --resp 6379",
                   R"(curl localhost:7420/v1/sets/seen/add -d '{"urls": ["https://example.com/"]}')"},
      .settings = {"cluster", "service"},
      .run = run,
  };
}

}  // namespace forager::cli
