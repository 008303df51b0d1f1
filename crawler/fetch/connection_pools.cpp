#include "crawler/fetch/connection_pools.hpp"

#include <algorithm>
#include <functional>

#include <sys/socket.h>
#include <unistd.h>

#include "base/error.hpp"

namespace forager {
namespace {

constexpr std::size_t connections_per_pool = 32;
constexpr std::size_t most_pools = 1024;

}  // namespace

ConnectionPools::ConnectionPools(EventLoop& loop, std::size_t limit)
    : loop_(loop),
      limit_(limit),
      pools_(std::clamp<std::size_t>(limit / connections_per_pool, 1, most_pools)) {}

void ConnectionPools::adopt(CURL* easy) {
  const curl_opensocket_callback on_open = [](void* self, curlsocktype /*purpose*/, curl_sockaddr* address) {
    const int fd = ::socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
    if (fd >= 0) ++static_cast<ConnectionPools*>(self)->open_;
    return fd;
  };
  const curl_closesocket_callback on_close = [](void* data, curl_socket_t fd) {
    auto& self = *static_cast<ConnectionPools*>(data);
    --self.open_;
    self.loop_.forget(fd);
    return ::close(fd);
  };
  curl_easy_setopt(easy, CURLOPT_OPENSOCKETDATA, this);
  curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, on_open);
  curl_easy_setopt(easy, CURLOPT_CLOSESOCKETDATA, this);
  curl_easy_setopt(easy, CURLOPT_CLOSESOCKETFUNCTION, on_close);
}

CURLSH* ConnectionPools::pool_for(std::string_view authority) {
  auto& pool = pools_[std::hash<std::string_view>()(authority) % pools_.size()];
  if (!pool) {
    pool.reset(curl_share_init());
    if (!pool) throw Error("libcurl cannot start a pool of connections");
    curl_share_setopt(pool.get(), CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT);
    curl_share_setopt(pool.get(), CURLSHOPT_SHARE, CURL_LOCK_DATA_SSL_SESSION);
  }
  return pool.get();
}

}  // namespace forager
