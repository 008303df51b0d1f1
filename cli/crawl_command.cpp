#include "cli/command.hpp"
#include "cli/run_crawl.hpp"

namespace forager::cli {
namespace {

int run(const Arguments& arguments, const Settings& settings) {
  return run_crawl(settings, arguments.has("SEED") ? arguments.list("SEED") : settings.seeds);
}

}  // namespace

Command crawl_command() {
  return {
      .name = "crawl",
      .summary = "Crawl from seeds, or resume a crawl",
      .details =
          "Follows the links on the seeds' hosts, one request a second to each host, obeying robots.txt. "
          "Ctrl-C stops it. The same command then resumes, and later fetches only the pages that are due "
          "again. With no seed, it also keeps the last run's scope, patterns and depth.",
      .examples = {"forager crawl example.com", "forager crawl seeds.txt --scope domain --max-pages 100000",
                   "forager crawl https://example.com/docs/ --scope prefix --watch"},
      .options = {{.names = "SEED",
                   .help = "A URL, a host name, a file of them, or - for standard input.",
                   .many = true}},
      .settings = {"crawl", "politeness", "fetch", "archive", "revisit", "dedup", "cluster", "service"},
      .run = run,
  };
}

}  // namespace forager::cli
