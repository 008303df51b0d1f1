#include "crawler/export/export.hpp"

#include "crawler/export/cdxj.hpp"
#include "crawler/export/listing.hpp"
#include "crawler/export/sitemap.hpp"
#include "storage/crawl/crawl_reader.hpp"

namespace forager::exporting {

void export_crawl(CrawlReader& crawl, const std::filesystem::path& folder, const Options& options) {
  if (options.format == Format::cdxj) {
    write_cdxj(crawl, options);
  } else if (options.format == Format::sitemap) {
    write_sitemap(crawl, options);
  } else if (options.broken) {
    write_broken_links(crawl, options);
  } else {
    write_pages(crawl, folder, options);
  }
}

}  // namespace forager::exporting
