// The formats that give one line to each page or broken link: JSON Lines, CSV and plain URLs.
#pragma once

#include "crawler/export/export.hpp"
#include "storage/crawl/crawl_reader.hpp"

namespace forager::exporting {

void write_pages(CrawlReader& crawl, const std::filesystem::path& folder, const Options& options);
void write_broken_links(CrawlReader& crawl, const Options& options);

}  // namespace forager::exporting
