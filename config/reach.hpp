// A crawl's reach is the settings that decide which URLs it wants: scope, patterns, depth and so on. A data
// folder keeps that of its last run in reach.yaml, so that a bare `forager crawl` neither widens nor narrows
// the crawl. Limits, permissions and secrets are never kept, nor is a cluster's reach, which its database
// fixes. Results are entries such as "crawl.scope=prefix".
#pragma once

#include "config/settings.hpp"

namespace forager::config {

// Gives each such setting that the user left out its value from the last run, and lists those that this
// changed. Throws UsageError if the file is damaged.
TextList recall_reach(Settings& settings);

// Keeps this run's reach, and lists what the last run had where it differed. The caller holds the folder's
// lock.
TextList keep_reach(Settings settings);

}  // namespace forager::config
