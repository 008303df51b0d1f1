// One libcurl easy handle with its buffers, reused for request after request. Private to Fetcher.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <curl/curl.h>

#include "config/crawl_settings.hpp"
#include "crawler/fetch/connection_pools.hpp"
#include "crawler/fetch/cookie_jar.hpp"
#include "crawler/fetch/exchange.hpp"

namespace forager {

class Transfer;

// Bounds the bodies that one worker holds. Once they pass the limit, large ones wait, except for one
// that goes on so that memory is freed in the end.
struct BodyBudget {
  std::size_t limit = 0;
  std::size_t used = 0;
  const Transfer* leader = nullptr;
  std::vector<CURL*> paused;
  std::string spare;  // the last body's buffer, for the next
};

class Transfer {
 public:
  Transfer(const FetchSettings& settings, ConnectionPools& pools, CookieJar& cookies, BodyBudget& budget);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;

  CURL* handle() const { return handle_.get(); }
  std::uint32_t token() const { return token_; }

  void require(const std::function<bool()>& permit);
  // `in_flight` counts the Fetcher's requests, with this one.
  void prepare(const Request& request, std::uint32_t token, std::size_t in_flight);
  Response finish(CURLcode result);
  // Ends the life of the response's views.
  void clear();

 private:
  template <typename Value>
  void set(CURLoption option, Value value) {
    curl_easy_setopt(handle(), option, value);
  }
  void set_fixed_options();
  void set_headers(const Request& request);
  void lend_cookies(std::string_view hostname);
  void return_cookies();
  void judge(CURLcode result, Response& response) const;
  bool may_send();
  std::size_t on_header(std::string_view line);
  std::size_t on_body(std::string_view bytes);

  const FetchSettings& settings_;
  ConnectionPools& pools_;
  CookieJar& cookies_;
  BodyBudget& budget_;
  std::shared_ptr<ConnectionPools::Pool> pool_;  // outlives the handle
  std::unique_ptr<CURL, void (*)(CURL*)> handle_;

  std::uint32_t token_ = 0;
  std::size_t max_body_ = 0;
  WallTime started_;
  std::string hostname_;
  std::string request_head_;
  // libcurl's lists point into these strings.
  std::string header_text_;
  std::vector<curl_slist> header_list_;
  std::string connect_to_text_;
  curl_slist connect_to_{};
  const HostSettings* login_ = nullptr;
  CookieJar::Lines lent_cookies_;

  std::string head_;
  std::string unfolded_head_;
  std::string body_;
  std::size_t header_bytes_ = 0;
  bool head_complete_ = false;
  bool head_folded_ = false;
  bool body_cut_ = false;
  bool held_back_ = false;  // by the budget, at some time
  bool may_hold_cookies_ = false;
  bool sent_ = false;
  const std::function<bool()>* permit_ = nullptr;
  std::array<char, CURL_ERROR_SIZE> error_{};
};

}  // namespace forager
