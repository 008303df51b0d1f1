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
constexpr std::size_t most_displaced = 4 * connections_per_pool;

}  // namespace

struct ConnectionPools::Pool {
  explicit Pool(ConnectionPools& pools) : owner(pools) {
    if (!share) throw Error("libcurl cannot start a pool of connections");
    curl_share_setopt(share.get(), CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT);
    curl_share_setopt(share.get(), CURLSHOPT_SHARE, CURL_LOCK_DATA_SSL_SESSION);
  }

  ConnectionPools& owner;
  std::unique_ptr<CURLSH, decltype(&curl_share_cleanup)> share{curl_share_init(), curl_share_cleanup};
  std::size_t displaced = 0;  // connections opened past the limit, each of which closes another
};

ConnectionPools::ConnectionPools(EventLoop& loop, std::size_t limit)
    : loop_(loop),
      limit_(limit),
      pools_(std::clamp<std::size_t>(limit / connections_per_pool, 1, most_pools)) {}

void ConnectionPools::adopt(CURL* easy) {
  const curl_opensocket_callback on_open = [](void* data, curlsocktype /*purpose*/, curl_sockaddr* address) {
    const int fd = ::socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
    if (fd < 0) return fd;
    auto& pool = *static_cast<Pool*>(data);
    ++pool.owner.open_;
    pool.displaced += pool.owner.over_limit();
    return fd;
  };
  const curl_closesocket_callback on_close = [](void* data, curl_socket_t fd) {
    auto& self = *static_cast<ConnectionPools*>(data);
    --self.open_;
    self.loop_.forget(fd);
    return ::close(fd);
  };
  curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, on_open);
  curl_easy_setopt(easy, CURLOPT_CLOSESOCKETDATA, this);
  curl_easy_setopt(easy, CURLOPT_CLOSESOCKETFUNCTION, on_close);
}

std::shared_ptr<ConnectionPools::Pool> ConnectionPools::join(CURL* easy, std::string_view authority) {
  auto& pool = pools_[std::hash<std::string_view>()(authority) % pools_.size()];
  if (!pool || pool->displaced >= most_displaced) pool = std::make_shared<Pool>(*this);
  curl_easy_setopt(easy, CURLOPT_SHARE, pool->share.get());
  curl_easy_setopt(easy, CURLOPT_OPENSOCKETDATA, pool.get());
  return pool;
}

void ConnectionPools::leave(CURL* easy) {
  curl_easy_setopt(easy, CURLOPT_SHARE, static_cast<CURLSH*>(nullptr));
}

}  // namespace forager
