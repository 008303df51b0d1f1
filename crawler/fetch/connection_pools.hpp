// The connections that one Fetcher keeps alive, and their TLS sessions. Private to Fetcher.
//
// libcurl walks a whole cache of connections after every transfer, so hosts are spread over many small
// caches. They serve one multi handle, which parses the certificate authorities once.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include <curl/curl.h>

#include "crawler/net/event_loop.hpp"

namespace forager {

class ConnectionPools {
 public:
  // Must outlive the easy handles that use it.
  ConnectionPools(EventLoop& loop, std::size_t limit);
  ConnectionPools(const ConnectionPools&) = delete;
  ConnectionPools& operator=(const ConnectionPools&) = delete;

  // Has the handle's sockets counted, and taken off the event loop as they close.
  void adopt(CURL* easy);
  // The value of CURLOPT_SHARE for a request to this host and port.
  CURLSH* pool_for(std::string_view authority);
  bool over_limit() const { return open_ > limit_; }

 private:
  struct Cleanup {
    void operator()(CURLSH* pool) const { curl_share_cleanup(pool); }
  };

  EventLoop& loop_;
  std::size_t limit_;
  std::size_t open_ = 0;
  std::vector<std::unique_ptr<CURLSH, Cleanup>> pools_;
};

}  // namespace forager
