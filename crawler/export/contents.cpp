#include "crawler/export/contents.hpp"

#include <cstring>
#include <map>
#include <memory>

#include <re2/re2.h>

#include "base/ascii.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "crawler/coding/decoder.hpp"
#include "crawler/export/phrases.hpp"
#include "crawler/html/content_type.hpp"
#include "crawler/html/scanner.hpp"
#include "storage/crawl/schema.hpp"
#include "storage/warc/reader.hpp"

namespace forager::exporting {
namespace {

// A page in a request to a child is this, then its URL and its Content-Type, each on a line. A request for
// content holds one page, and a request to compare holds two.
struct Job {
  std::uint64_t archive = 0;
  warc::Location location;
  std::uint64_t decoded_bytes = 0;
};

// The first byte of a request.
constexpr char content_mark = 'c';
constexpr char compare_mark = '=';
constexpr std::string_view alike = "alike";

std::string describe(const std::optional<CaptureRecord>& capture, std::string_view url, const Page& page) {
  Job job{.decoded_bytes = page.size};
  if (capture) {
    job.archive = capture->archive;
    job.location = {capture->file, capture->offset, capture->length};
  }
  std::string message(reinterpret_cast<const char*>(&job), sizeof job);
  return message.append(url).append("\n").append(page.content_type).append("\n");
}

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

// A page's main content, for comparing.
struct Wording {
  explicit Wording(const content::MainText& text) : whole(text.whole), unlinked(text.unlinked) {}

  bool nearly_equal(const Wording& other) const {
    return !whole.empty() && whole.nearly_equal(other.whole) && unlinked.nearly_equal(other.unlinked);
  }

  Phrases whole;
  Phrases unlinked;
};

class Converter {
 public:
  Converter(std::filesystem::path folder, content::Style style) : folder_(std::move(folder)), style_(style) {}

  std::string answer(std::string_view request) {
    const bool compares = request.front() == compare_mark;
    request.remove_prefix(1);
    Body body = take_body(request);
    if (compares) return std::string(is_like(body, request) ? alike : "");
    return body.encoding ? content::extract(body.text, body.url, style_, *body.encoding)
                         : std::move(body.text);
  }

 private:
  struct Body {
    Url url;
    std::string text;                  // UTF-8; empty if it is neither HTML nor text.
    std::optional<Encoding> encoding;  // Only for HTML.
  };

  bool is_like(const Body& body, std::string_view original) {
    // Neighbouring pages often have the same original.
    if (std::string wanted(original); wanted != last_original_) {
      const Body other = take_body(original);
      last_wording_ = Wording(content::main_text(other.text, other.url));
      last_original_ = std::move(wanted);
    }
    return Wording(content::main_text(body.text, body.url)).nearly_equal(last_wording_);
  }

  Body take_body(std::string_view& request) {
    Job job;
    std::memcpy(&job, &request.front(), sizeof job);
    request.remove_prefix(sizeof job);
    const UrlResult url = Url::parse(ascii::take_until(request, '\n'));
    const std::string_view content_type = ascii::take_until(request, '\n');
    if (job.location.file == 0) throw Error("the page's body was not archived");

    const warc::Record record =
        archives_.try_emplace(job.archive, folder_, job.archive).first->second.read(job.location);
    const std::string_view body =
        decoder_.decode(content_codings(record.http_head), record.body, job.decoded_bytes, content_type).body;
    const html::ContentType type = html::parse_content_type(content_type);
    const html::ContentKind kind = html::classify(type, body);
    if (kind == html::ContentKind::html || kind == html::ContentKind::xhtml) {
      const Encoding encoding = scanner_.scan(body, content_type).encoding;
      std::string page = html::to_utf8(body, content_type);
      if (kind == html::ContentKind::xhtml) close_empty_elements(page);
      return {*url, std::move(page), encoding};
    }
    const bool plain =
        ascii::iequals(type.essence, "text/plain") || ascii::iequals(type.essence, "text/markdown");
    return {*url, plain ? html::to_utf8(body, content_type) : ""};
  }

  std::filesystem::path folder_;
  std::map<std::uint64_t, warc::Reader> archives_;
  coding::Decoder decoder_;
  html::Scanner scanner_;
  content::Style style_;
  std::string last_original_;
  Wording last_wording_{content::MainText()};
};

}  // namespace

Contents::Contents(CrawlReader& crawl, const std::filesystem::path& folder, content::Style style,
                   std::size_t processes)
    : crawl_(crawl),
      folder_(schema::archive_path(folder)),
      pool_(processes, {},
            [converter = std::make_shared<Converter>(folder_, style)](std::string_view request) {
              return converter->answer(request);
            }) {}

bool Contents::request(const PageRecord& record) {
  const Page& page = record.page;
  if (page.result != Result::fetched || page.size == 0) return false;
  const std::optional<CaptureRecord> capture = crawl_.capture(page.body);
  if (capture) ++pages_by_file_[{capture->archive, capture->file}];
  pool_.submit(content_mark + describe(capture, record.url.url, page));
  return true;
}

bool Contents::request_comparison(const PageRecord& record, std::string_view other_url, const Page& other) {
  const std::optional<CaptureRecord> first = crawl_.capture(record.page.body);
  const std::optional<CaptureRecord> second = crawl_.capture(other.body);
  if (!first || !second) return false;
  pool_.submit(compare_mark + describe(first, record.url.url, record.page) +
               describe(second, other_url, other));
  return true;
}

std::optional<bool> Contents::take_comparison() {
  const content::Reply reply = pool_.take();
  return reply.failed ? std::nullopt : std::optional(reply.text == alike);
}

void Contents::report_missing_files() {
  const std::vector<NodeStatus> nodes = crawl_.nodes();
  for (const auto& [file, pages] : pages_by_file_) {
    const std::string name = warc::file_name(file.first, file.second);
    if (std::filesystem::exists(folder_ / name)) continue;
    const auto node = std::ranges::find(nodes, file.first, &NodeStatus::archive);
    log::warning("{} lacks {}, which holds {} of these pages{}", folder_.string(), name, pages,
                 node == nodes.end() ? "" : "; copy it from the node " + node->name);
  }
}

}  // namespace forager::exporting
