#include "crawler/engine/link_collector.hpp"

#include "crawler/url/key.hpp"
#include "storage/crawl/schema.hpp"

namespace forager {

const Url* LinkCollector::add(std::string_view href, const Url* base, FoundLink link, Encoding encoding) {
  ++links_.total;
  UrlError error = url_.assign(href, base, encoding);
  if (error == UrlError::none && !url_.credentials().empty()) {
    error = url_.assign(scratch_.assign(url_.origin()).append(url_.target()));
  }
  if (error != UrlError::none) {
    ++(error == UrlError::other_scheme ? links_.other_scheme : links_.invalid);
    return nullptr;
  }
  link.offset = static_cast<std::uint32_t>(links_.text.size());
  link.size = static_cast<std::uint32_t>(url_.href().size());
  links_.text.append(url_.href());
  links_.found.push_back(link);
  links_.keys.push_back(link.nofollow ? seen_.fingerprint(schema::nofollow_key(dedup_key(url_, scratch_)))
                                      : key_of(url_));
  return &url_;
}

Fingerprint LinkCollector::key_of(const Url& url) {
  return seen_.fingerprint(dedup_key(url, scratch_));
}

void LinkCollector::clear() {
  constexpr std::size_t most_kept = 1 << 20;
  if (links_.text.size() > most_kept) links_ = {};
  links_.found.clear();
  links_.keys.clear();
  links_.text.clear();
  links_.total = links_.other_scheme = links_.invalid = 0;
}

}  // namespace forager
