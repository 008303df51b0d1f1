// The connections that one Fetcher keeps alive, and their TLS sessions. Private to Fetcher.
//
// libcurl walks a whole cache of connections after every transfer, so hosts are spread over many small
// caches. They serve one multi handle, which parses the certificate authorities once.
//
// A cache also keeps an entry for every host whose connection it closed to make room, and walks those too.
// So a pool that has made much room is replaced, and closes when its last transfer ends.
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
  struct Pool;

  // Must outlive the easy handles that use it.
  ConnectionPools(EventLoop& loop, std::size_t limit);
  ConnectionPools(const ConnectionPools&) = delete;
  ConnectionPools& operator=(const ConnectionPools&) = delete;

  // Has the handle's sockets counted, and taken off the event loop as they close.
  void adopt(CURL* easy);
  // Gives the handle the pool for this host and port. Hold the result until the handle has left or is gone.
  [[nodiscard]] std::shared_ptr<Pool> join(CURL* easy, std::string_view authority);
  static void leave(CURL* easy);
  bool over_limit() const { return open_ > limit_; }

 private:
  EventLoop& loop_;
  std::size_t limit_;
  std::size_t open_ = 0;
  std::vector<std::shared_ptr<Pool>> pools_;
};

}  // namespace forager
