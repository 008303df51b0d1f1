// A crawl in one folder's crawl.db, with the seen-sets inside it.
#pragma once

#include <filesystem>
#include <memory>

#include "storage/crawl/backend.hpp"
#include "storage/seen/seen_set.hpp"

namespace forager {

// Creates the folder and the file if need be. A second writer on the same folder is refused.
std::unique_ptr<Backend> open_sqlite_backend(const std::filesystem::path& folder, const SeenOptions& options);

// Works while the crawl runs, and leaves no read open between calls. Throws Error if there is no crawl.
std::unique_ptr<RowSource> open_sqlite_source(const std::filesystem::path& folder);

}  // namespace forager
