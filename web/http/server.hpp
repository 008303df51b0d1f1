// An asynchronous HTTP/1.1 server with keep-alive, on threads of its own.
//
// A request is matched and guarded before its body is read. Each connection holds one request or response at
// a time, so a client that never reads costs one response until it times out. Every refusal is JSON.
#pragma once

#include <cstdint>
#include <memory>

#include "base/time.hpp"
#include "web/http/router.hpp"
#include "web/net/listener.hpp"

namespace forager::http {

struct Limits {
  std::uint64_t max_body = 0;
  std::uint32_t max_connections = 0;
  Duration idle_timeout{};
  // The bodies held for all clients together. Past this, a large request gets a 503.
  std::uint64_t max_buffered = 0;
};

class Server {
 public:
  Server(net::Listener listener, Router router, const Limits& limits);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  // Waits for the requests that routes are working on, answers them and hangs up.
  ~Server();

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace forager::http
