// Turns archived pages into text or Markdown, in child processes that read the archive themselves.
#pragma once

#include <filesystem>
#include <map>

#include "crawler/content/extract.hpp"
#include "crawler/content/process_pool.hpp"
#include "storage/crawl/crawl_reader.hpp"

namespace forager::exporting {

class Contents {
 public:
  Contents(CrawlReader& crawl, const std::filesystem::path& folder, content::Style style,
           std::size_t processes);

  // Starts work on a page. False if it has no content to give, as a redirect has not.
  bool request(const PageRecord& record);

  // The content of the oldest page requested; empty for a body that is neither HTML nor text.
  content::Reply take() { return pool_.take(); }

  // Names each WARC file that a request needed and the folder lacks, and the node that wrote it.
  void report_missing_files();

 private:
  CrawlReader& crawl_;
  std::filesystem::path folder_;
  std::map<std::pair<std::uint64_t, std::uint32_t>, std::size_t> pages_by_file_;  // by archive and file
  content::ProcessPool pool_;
};

}  // namespace forager::exporting
