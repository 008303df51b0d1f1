// Lets other processes see that a crawl is running in a folder. Trying the writer's own lock would tell them
// too, but could turn away a crawl that starts at that moment.
#pragma once

#include <filesystem>

#include "base/descriptor.hpp"

namespace forager::api {

// The mark lasts while the descriptor is open.
Descriptor mark_crawl_running(const std::filesystem::path& folder);

bool is_crawl_running(const std::filesystem::path& folder);

}  // namespace forager::api
