#include "crawler/export/listing.hpp"

#include <array>
#include <deque>

#include <fmt/core.h>

#include "base/log.hpp"
#include "crawler/export/contents.hpp"
#include "crawler/export/output.hpp"
#include "crawler/export/row.hpp"
#include "crawler/export/source.hpp"

namespace forager::exporting {
namespace {

// Enough pages in hand to keep every child busy behind one slow page.
constexpr std::size_t pages_ahead_per_process = 16;
// Without content, rows are small and few of them need a child.
constexpr std::size_t rows_ahead_per_process = 256;
constexpr int max_redirect_chain = 100;

struct PageEntry {
  PageRecord record;
  std::string duplicate_of;
  std::string near_duplicate_of;
  bool awaits_content = false;
  std::optional<content::Reply> content;
};

void describe(Row& row, const PageEntry& entry) {
  constexpr std::array<std::string_view, 4> results{"fetched", "redirected", "failed", "sitemap"};
  const Page& page = entry.record.page;
  row.text("url", entry.record.url.url);
  row.number("status", page.status);
  row.text("fetched_at", to_iso8601(page.fetched_at));
  row.number("depth", entry.record.url.depth);
  row.text_or_null("referrer", entry.record.referrer);
  row.text("content_type", page.content_type);
  row.text("title", page.title);
  row.number("size", static_cast<std::int64_t>(page.size));
  row.text("result", results.at(static_cast<std::size_t>(page.result)));
  row.text_or_null("error", page.error);
  row.text_or_null("location", page.location);
  row.text_or_null("changed_at", page.changed_at == WallTime() ? "" : to_iso8601(page.changed_at));
  row.flag("noindex", page.noindex);
  row.flag("truncated", page.truncated);
  row.flag("gone", page.gone);
  row.text_or_null("duplicate_of", entry.duplicate_of);
  row.text_or_null("near_duplicate_of", entry.near_duplicate_of);
  if (!entry.content) return;
  const std::string_view text = entry.content->text;
  row.text_or_null("content", entry.content->failed ? "" : text);
  row.text_or_null("content_error", entry.content->failed ? text : "");
}

struct BrokenLink {
  std::string url;
  int status = 0;
  std::string error;
  std::string referrer;
  std::string link;
};

void describe(Row& row, const BrokenLink& broken) {
  row.text("url", broken.url);
  row.number("status", broken.status);
  row.text_or_null("error", broken.error);
  row.text_or_null("referrer", broken.referrer);
  row.text("link", broken.link);
}

// Writes entries as JSON Lines or as CSV.
class Table {
 public:
  template <typename Entry>
  Table(Output& output, Format format, const Entry& blank)
      : output_(output), row_(format == Format::csv ? Row::Syntax::csv : Row::Syntax::json) {
    if (format != Format::csv) return;
    Row header(Row::Syntax::csv_header);
    describe(header, blank);
    output_.write(header.finish());
  }

  template <typename Entry>
  void add(const Entry& entry) {
    describe(row_, entry);
    output_.write(row_.finish());
  }

 private:
  Output& output_;
  Row row_;
};

void write_urls(CrawlReader& crawl, const Options& options) {
  Output output(options.output);
  each_page(crawl, options.filter, [&](PageRecord& record) { output.write(record.url.url += '\n'); });
  output.flush();
}

// Labels pages with the URLs of their originals. A similarity hash covers menus too, so it only proposes a
// near-duplicate, and the two pages' main content decides.
class Labeller {
 public:
  Labeller(CrawlReader& crawl, Contents& contents) : crawl_(crawl), contents_(contents) {
    add_bodies(crawl, duplicates_);
    duplicates_.find_exact();
    duplicates_.find_near();
  }

  void propose(PageEntry& entry) {
    const auto found = duplicates_.label(entry.record.url.id, entry.record.page.digest);
    if (!found) return;
    std::string url = crawl_.url(found->original).value_or(UrlRecord()).url;
    if (found->exact) {
      entry.duplicate_of = std::move(url);
    } else if (contents_.request_comparison(entry.record, url,
                                            crawl_.page(found->original).value_or(Page()))) {
      entry.near_duplicate_of = std::move(url);
    }
  }

  void confirm(PageEntry& entry) {
    if (entry.near_duplicate_of.empty()) return;
    const std::optional<bool> alike = contents_.take_comparison();
    if (!alike) ++unreadable_;
    if (!alike.value_or(false)) entry.near_duplicate_of.clear();
  }

  std::size_t unreadable() const { return unreadable_; }

 private:
  CrawlReader& crawl_;
  Contents& contents_;
  Duplicates duplicates_;
  std::size_t unreadable_ = 0;
};

// Walks back through redirects, from a URL that failed to the page whose link is to be mended.
BrokenLink trace(CrawlReader& crawl, const UrlRecord& url, int status, std::string_view error) {
  BrokenLink broken{.url = url.url, .status = status, .error = std::string(error), .link = url.url};
  UrlId previous = url.referrer;
  for (int hops = 0; hops < max_redirect_chain && previous != 0; ++hops) {
    crawl.query(
        "SELECT p.result = $1, u.url, u.referrer FROM urls u LEFT JOIN pages p USING(id) WHERE id = $2",
        {Result::redirected, std::exchange(previous, 0)}, [&](forager::Row& row) {
          const bool redirect = row.next<bool>();
          (redirect ? broken.link : broken.referrer) = row.next<std::string>();
          if (redirect) previous = row.next<UrlId>();
        });
  }
  return broken;
}

// Visits the URLs that have no answer of their own because their host is down.
void each_unreachable(CrawlReader& crawl, const std::function<void(const UrlRecord&)>& visit) {
  for (UrlId last = 0;;) {
    const std::vector<UrlRecord> batch = crawl.skipped_after(last, batch_rows);
    if (batch.empty()) return;
    last = batch.back().id;
    for (const UrlRecord& url : batch) {
      if (url.skip == Skip::host_unavailable) visit(url);
    }
  }
}

}  // namespace

void write_pages(CrawlReader& crawl, const std::filesystem::path& folder, const Options& options) {
  if (options.format == Format::urls) {
    write_urls(crawl, options);
    return;
  }
  Contents contents(crawl, folder, options.content.value_or(content::Style::text), options.processes);
  PageEntry blank;
  if (options.content) {
    require_archive(crawl, "--content");
    blank.content.emplace();
  }
  Output output(options.output);
  Table table(output, options.format, blank);
  Labeller labeller(crawl, contents);

  std::deque<PageEntry> waiting;
  std::size_t failures = 0;
  const auto write_down_to = [&](std::size_t most) {
    for (; waiting.size() > most; waiting.pop_front()) {
      PageEntry& entry = waiting.front();
      labeller.confirm(entry);
      if (entry.awaits_content) entry.content = contents.take();
      if (entry.awaits_content && entry.content->failed) ++failures;
      table.add(entry);
    }
  };
  each_page(crawl, options.filter, [&](PageRecord& record) {
    PageEntry& entry = waiting.emplace_back(PageEntry{.record = std::move(record), .content = blank.content});
    labeller.propose(entry);
    entry.awaits_content = options.content && contents.request(entry.record);
    write_down_to((options.content ? pages_ahead_per_process : rows_ahead_per_process) * options.processes);
  });
  write_down_to(0);
  output.flush();
  contents.report_missing_files();
  if (labeller.unreadable() > 0) {
    log::warning(
        "possible near-duplicates left unlabelled, since a body could not be read from this folder: {}",
        labeller.unreadable());
  }
  if (failures > 0)
    log::warning("pages whose content could not be extracted: {}; see content_error", failures);
}

void write_broken_links(CrawlReader& crawl, const Options& options) {
  Output output(options.output);
  Table table(output, options.format, BrokenLink());

  const auto write = [&](const BrokenLink& broken) {
    if (options.format == Format::urls) {
      output.write(fmt::format("{}\t{}\n", broken.link, broken.referrer));
    } else {
      table.add(broken);
    }
  };
  each_page(crawl, options.filter, [&](const PageRecord& record) {
    if (record.page.result == Result::failed)
      write(trace(crawl, record.url, record.page.status, record.page.error));
  });
  each_unreachable(crawl, [&](const UrlRecord& url) {
    if (!options.filter.admits(url.url, 0, {})) return;
    write(trace(crawl, url, 0, url.detail));
  });
  output.flush();
}

}  // namespace forager::exporting
