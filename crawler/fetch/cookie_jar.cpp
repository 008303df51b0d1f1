#include "crawler/fetch/cookie_jar.hpp"

#include <algorithm>
#include <array>

#include "base/ascii.hpp"

namespace forager {
namespace {

// Domain, path and name, from: domain, subdomains, path, secure, expiry, name, value.
std::array<std::string_view, 3> identity(std::string_view line) {
  constexpr std::string_view http_only = "#HttpOnly_";
  if (line.starts_with(http_only)) line.remove_prefix(http_only.size());
  std::array<std::string_view, 6> fields;
  for (std::string_view& field : fields) field = ascii::take_until(line, '\t');
  return {fields[0], fields[2], fields[5]};
}

bool contains(const CookieJar::Lines& lines, const std::string& line) {
  return std::ranges::find(lines, line) != lines.end();
}

}  // namespace

std::size_t CookieJar::Site::bytes() const {
  std::size_t total = sizeof(Site) + name.size();
  for (const std::string& line : lines) total += sizeof(std::string) + line.size();
  return total;
}

CookieJar::Lines CookieJar::get(std::string_view site) {
  const std::scoped_lock lock(mutex_);
  const auto found = index_.find(site);
  if (found == index_.end()) return {};
  sites_.splice(sites_.begin(), sites_, found->second);
  return found->second->lines;
}

void CookieJar::update(std::string_view site, const Lines& before, const Lines& after) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = index_.find(site); found != index_.end()) {
    sites_.splice(sites_.begin(), sites_, found->second);
    bytes_ -= sites_.front().bytes();
  } else {
    sites_.push_front({std::string(site), {}});
    index_.emplace(sites_.front().name, sites_.begin());
  }

  Lines& lines = sites_.front().lines;
  std::erase_if(lines,
                [&](const std::string& line) { return contains(before, line) && !contains(after, line); });
  for (const std::string& line : after) {
    if (contains(before, line)) continue;
    std::erase_if(lines, [id = identity(line)](const std::string& old) { return identity(old) == id; });
    lines.push_back(line);
    while (!lines.empty() && (lines.size() > site_cookies || sites_.front().bytes() > site_bytes)) {
      lines.erase(lines.begin());
    }
  }

  bytes_ += sites_.front().bytes();
  while (bytes_ > total_bytes_) {
    bytes_ -= sites_.back().bytes();
    index_.erase(sites_.back().name);
    sites_.pop_back();
  }
}

}  // namespace forager
