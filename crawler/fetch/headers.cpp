#include "crawler/fetch/headers.hpp"

#include <algorithm>

#include <curl/curl.h>

#include "base/ascii.hpp"

namespace forager {
namespace {

constexpr std::size_t longest_validator = 512;
constexpr std::chrono::seconds longest_pause = std::chrono::days(365);

std::string_view validator(std::string_view value) {
  const auto is_control = [](char c) { return static_cast<unsigned char>(c) < 0x20 || c == 0x7F; };
  return value.size() > longest_validator || std::ranges::any_of(value, is_control) ? "" : value;
}

std::optional<std::chrono::sys_seconds> parse_date(std::string_view text) {
  const time_t seconds = curl_getdate(std::string(text).c_str(), nullptr);
  if (seconds < 0) return std::nullopt;
  return std::chrono::sys_seconds(std::chrono::seconds(seconds));
}

}  // namespace

Headers Headers::parse(std::string_view head) {
  Headers headers;
  ascii::take_until(head, '\n');
  while (!head.empty()) {
    std::string_view line = ascii::take_until(head, '\n');
    const std::string_view name = ascii::take_until(line, ':');
    const auto is = [name](std::string_view wanted) { return ascii::iequals(name, wanted); };
    const std::string_view value = ascii::trim(line);
    if (is("content-type")) {
      headers.content_type = value;
    } else if (is("content-encoding")) {
      headers.content_encoding.append(headers.content_encoding.empty() ? "" : ",").append(value);
    } else if (is("location")) {
      headers.location = headers.location.value_or(value);
    } else if (is("refresh")) {
      headers.refresh = value;
    } else if (is("retry-after")) {
      headers.retry_after = value;
    } else if (is("date")) {
      headers.date = value;
    } else if (is("etag")) {
      headers.etag = validator(value);
    } else if (is("last-modified")) {
      headers.last_modified = validator(value);
    } else if (is("x-robots-tag")) {
      headers.robots_tags.push_back(value);
    } else if (is("set-cookie")) {
      headers.sets_cookie = true;
    }
  }
  return headers;
}

std::string unfolded(std::string_view head) {
  std::string joined;
  while (!head.empty()) {
    std::string_view line = ascii::take_until(head, '\n');
    if (!joined.empty()) joined += line.starts_with(' ') || line.starts_with('\t') ? ' ' : '\n';
    joined += ascii::trim(line);
  }
  return joined;
}

std::optional<Duration> Headers::requested_pause(WallTime now) const {
  using std::chrono::seconds;
  if (retry_after.empty()) return std::nullopt;
  // The standard allows only whole seconds, but servers send fractions too.
  if (const auto number = ascii::to_number<double>(retry_after)) {
    if (!(*number >= 0)) return std::nullopt;
    const std::chrono::duration<double> asked(std::min(*number, static_cast<double>(longest_pause.count())));
    return std::chrono::ceil<Duration>(asked);
  }
  const auto until = parse_date(retry_after);
  if (!until) return std::nullopt;
  const auto from = parse_date(date).value_or(std::chrono::floor<seconds>(now));
  return std::clamp<seconds>(*until - from, seconds(0), longest_pause);
}

}  // namespace forager
