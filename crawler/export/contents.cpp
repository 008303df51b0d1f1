#include "crawler/export/contents.hpp"

#include <cstring>
#include <memory>

#include <re2/re2.h>

#include "base/ascii.hpp"
#include "base/error.hpp"
#include "crawler/coding/decoder.hpp"
#include "crawler/html/content_type.hpp"
#include "crawler/html/scanner.hpp"
#include "storage/crawl/schema.hpp"
#include "storage/warc/reader.hpp"

namespace forager::exporting {
namespace {

// A request to a child is this, then the page's URL, a line break and its Content-Type.
struct Job {
  warc::Location location;
  std::uint64_t decoded_bytes = 0;
};

// A head may spread its list of codings over several lines.
std::string content_codings(std::string_view head) {
  std::string codings;
  while (!head.empty())
    codings.append(warc::field(ascii::take_until(head, '\n'), "Content-Encoding")).append(",");
  return codings;
}

// HTML ignores the slash of <script/> or <a/>, and would take the rest of the page for the element's content.
void close_empty_elements(std::string& xhtml) {
  static const RE2 empty(
      R"(<(a|b|button|code|div|em|h[1-6]|i|iframe|pre|script|select|span|strong|style|textarea|title|video)(\s[^<>]*)?/>)");
  RE2::GlobalReplace(&xhtml, empty, R"(<\1\2></\1>)");
}

class Converter {
 public:
  Converter(const std::filesystem::path& folder, std::uint64_t id, content::Style style)
      : archive_(schema::archive_path(folder), id), style_(style) {}

  std::string convert(std::string_view request) {
    Job job;
    std::memcpy(&job, &request.front(), sizeof job);
    request.remove_prefix(sizeof job);
    const UrlResult url = Url::parse(ascii::take_until(request, '\n'));
    const std::string_view content_type = request;
    if (job.location.file == 0) throw Error("the page's body was not archived");

    const warc::Record record = archive_.read(job.location);
    const std::string_view body =
        decoder_.decode(content_codings(record.http_head), record.body, job.decoded_bytes).body;
    const html::ContentType type = html::parse_content_type(content_type);
    const html::ContentKind kind = html::classify(type, body);
    if (kind == html::ContentKind::html || kind == html::ContentKind::xhtml) {
      const Encoding encoding = scanner_.scan(body, content_type).encoding;
      std::string page = html::to_utf8(body, content_type);
      if (kind == html::ContentKind::xhtml) close_empty_elements(page);
      return content::extract(page, *url, style_, encoding);
    }
    const bool plain =
        ascii::iequals(type.essence, "text/plain") || ascii::iequals(type.essence, "text/markdown");
    return plain ? html::to_utf8(body, content_type) : "";
  }

 private:
  warc::Reader archive_;
  coding::Decoder decoder_;
  html::Scanner scanner_;
  content::Style style_;
};

}  // namespace

Contents::Contents(CrawlReader& crawl, const std::filesystem::path& folder, content::Style style,
                   std::size_t processes)
    : locate_(crawl.database().prepare("SELECT file, offset, length FROM captures WHERE id = ?")),
      pool_(processes, {},
            [converter = std::make_shared<Converter>(folder, crawl.archive_id(), style)](
                std::string_view request) { return converter->convert(request); }) {}

bool Contents::request(const PageRecord& record) {
  const Page& page = record.page;
  if (page.result != Result::fetched || page.size == 0) return false;
  Job job{.decoded_bytes = page.size};
  if (auto rows = locate_.query(page.body); rows.next()) {
    job.location = {rows.get<std::uint32_t>(0), rows.get<std::uint64_t>(1), rows.get<std::uint64_t>(2)};
  }
  std::string message(reinterpret_cast<const char*>(&job), sizeof job);
  pool_.submit(message.append(record.url.url).append("\n").append(page.content_type));
  return true;
}

}  // namespace forager::exporting
