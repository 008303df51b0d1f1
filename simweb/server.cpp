#include "simweb/server.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <map>
#include <span>
#include <thread>
#include <unordered_map>

#include <fmt/core.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "simweb/authority.hpp"
#include "simweb/responder.hpp"

namespace forager::simweb {
namespace {

// A whole TLS record fits, so no input is left inside OpenSSL where epoll cannot see it.
constexpr std::size_t read_bytes = 16'384;
constexpr std::size_t max_unanswered_bytes = 65'536;

// Keys of epoll events. Connections count on from these, and never reuse one.
constexpr std::uint64_t listener_key = 0;
constexpr std::uint64_t stop_key = 1;

sockaddr_in local_address(int socket) {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  ::getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size);
  return address;
}

// A socket for each address would not reach a million hosts. One that takes any address, but only from the
// loopback device, does.
Descriptor listen_on_loopback(std::uint64_t port) {
  Descriptor listener(::socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  const int on = 1;
  const std::string_view device = "lo";
  const sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(static_cast<std::uint16_t>(port))};
  if (!listener ||
      ::setsockopt(listener.get(), SOL_SOCKET, SO_BINDTODEVICE, device.data(), device.size()) != 0 ||
      ::setsockopt(listener.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
      ::setsockopt(listener.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0 ||
      ::bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      ::listen(listener.get(), UINT16_MAX) != 0) {
    throw_errno(fmt::format("cannot listen on port {} of the loopback device", port));
  }
  return listener;
}

Settings with_port_of(const Descriptor& listener, Settings settings) {
  settings.port = ntohs(local_address(listener.get()).sin_port);
  return settings;
}

struct Connection {
  // The bytes moved, 0 if the socket is not ready, or nothing if the connection has ended.
  using Moved = std::optional<std::size_t>;

  Moved receive(std::span<char> into) const {
    if (tls) return tls_result(SSL_read(tls.get(), into.data(), static_cast<int>(into.size())));
    return plain_result(::recv(socket.get(), into.data(), into.size(), 0));
  }

  Moved send(std::string_view bytes) const {
    if (tls) return tls_result(SSL_write(tls.get(), bytes.data(), static_cast<int>(bytes.size())));
    return plain_result(::send(socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL));
  }

  static Moved plain_result(ssize_t count) {
    if (count > 0) return count;
    return count < 0 && errno == EAGAIN ? Moved(0) : std::nullopt;
  }

  Moved tls_result(int count) const {
    if (count > 0) return count;
    const int error = SSL_get_error(tls.get(), count);
    ERR_clear_error();
    return error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE ? Moved(0) : std::nullopt;
  }

  enum class State : std::uint8_t { reading, delaying, writing };

  Descriptor socket;
  TlsSession tls;
  std::uint64_t host = 0;
  State state = State::reading;
  Then then = Then::keep_open;
  bool wants_room = false;
  std::string input;
  std::string output;
  std::size_t sent = 0;
};

}  // namespace

class Server::Loop {
 public:
  explicit Loop(Settings settings)
      : listener_(listen_on_loopback(settings.port)), web_(with_port_of(listener_, std::move(settings))) {
    if (!epoll_ || !stop_) throw_errno("cannot start the simulated web");
    if (!web_.settings().ca_file.empty()) authority_.emplace(web_.settings().ca_file);
    // Edge-triggered, so that running out of descriptors does not spin the loop.
    watch(EPOLL_CTL_ADD, listener_, listener_key, EPOLLIN | EPOLLET);
    watch(EPOLL_CTL_ADD, stop_, stop_key, EPOLLIN);
    thread_ = std::jthread([this] {
      sigset_t all;
      sigfillset(&all);
      pthread_sigmask(SIG_BLOCK, &all, nullptr);
      try {
        run();
      } catch (const std::exception& error) {
        log::error("the simulated web stopped: {}", error.what());
        connections_.clear();
        listener_ = Descriptor();
      }
    });
  }

  ~Loop() { ::eventfd_write(stop_.get(), 1); }

  const Web& web() const { return web_; }
  Responder& responder() { return responder_; }

 private:
  using State = Connection::State;

  void watch(int operation, const Descriptor& descriptor, std::uint64_t key, std::uint32_t events) {
    epoll_event event{.events = events, .data = {.u64 = key}};
    if (::epoll_ctl(epoll_.get(), operation, descriptor.get(), &event) != 0)
      throw_errno("cannot watch a socket");
  }

  void run() {
    std::array<epoll_event, 256> events{};
    for (;;) {
      const int count = ::epoll_wait(epoll_.get(), events.data(), events.size(), timeout_ms());
      for (const epoll_event& event : std::span(events).first(std::max(count, 0))) {
        const std::uint64_t key = event.data.u64;
        if (key == stop_key) return;
        if (key == listener_key) may_accept_ = true;
        if (key != listener_key) serve(key, event.events != EPOLLOUT);
      }
      while (may_accept_ && accept_one()) {
      }
      for (const Instant now = instant_now(); !delayed_.empty() && delayed_.begin()->first <= now;) {
        const std::uint64_t key = delayed_.extract(delayed_.begin()).mapped();
        if (const auto found = connections_.find(key); found != connections_.end()) {
          found->second.state = State::writing;
          serve(key, false);
        }
      }
    }
  }

  int timeout_ms() const {
    if (delayed_.empty()) return -1;
    const Duration wait = std::chrono::ceil<Duration>(delayed_.begin()->first - instant_now());
    return static_cast<int>(std::clamp<Duration::rep>(wait.count(), 0, 1000));
  }

  bool accept_one() {
    Descriptor socket(::accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (!socket) {
      may_accept_ = errno != EAGAIN;
      return false;
    }
    const auto host = host_at(ntohl(local_address(socket.get()).sin_addr.s_addr));
    if (!host) return true;
    const std::uint64_t key = ++last_key_;
    watch(EPOLL_CTL_ADD, socket, key, EPOLLIN);
    Connection& connection = connections_[key];
    if (authority_) connection.tls = authority_->accept(socket.get(), address_text(*host));
    connection.socket = std::move(socket);
    connection.host = *host;
    return true;
  }

  void serve(std::uint64_t key, bool readable) {
    Connection& connection = connections_.at(key);
    if ((readable && !receive(connection)) || !answer(key, connection)) connections_.erase(key);
  }

  // This and the next two return whether the connection stays open.
  bool receive(Connection& connection) {
    const auto count = connection.receive(scratch_);
    connection.input.append(scratch_.data(), count.value_or(0));
    return count && connection.input.size() <= max_unanswered_bytes;
  }

  bool answer(std::uint64_t key, Connection& connection) {
    for (;;) {
      if (connection.state == State::writing && !send(key, connection)) return false;
      if (connection.state != State::reading) return true;
      const std::size_t end = connection.input.find("\r\n\r\n");
      if (end == std::string::npos) return true;

      connection.output.swap(spare_output_);
      const std::string_view head = std::string_view(connection.input).substr(0, end);
      connection.then = responder_.respond(connection.host, head, connection.output);
      connection.input.erase(0, end + 4);
      connection.sent = 0;
      const Duration latency = web_.latency(connection.host);
      connection.state = latency > Duration(0) ? State::delaying : State::writing;
      if (connection.state == State::delaying) delayed_.emplace(instant_now() + latency, key);
    }
  }

  bool send(std::uint64_t key, Connection& connection) {
    bool blocked = false;
    while (!blocked && connection.sent < connection.output.size()) {
      const auto count = connection.send(std::string_view(connection.output).substr(connection.sent));
      if (!count) return false;
      connection.sent += *count;
      blocked = *count == 0;
    }
    if (std::exchange(connection.wants_room, blocked) != blocked) {
      watch(EPOLL_CTL_MOD, connection.socket, key, blocked ? EPOLLIN | EPOLLOUT : EPOLLIN);
    }
    if (blocked) return true;

    // One buffer passes from connection to connection: it stays in the cache, and idle ones hold none.
    spare_output_ = std::exchange(connection.output, {});
    connection.state = State::reading;
    if (connection.then == Then::reset) {
      const linger at_once{.l_onoff = 1, .l_linger = 0};
      ::setsockopt(connection.socket.get(), SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
    }
    return connection.then == Then::keep_open;
  }

  Descriptor listener_;
  Web web_;
  Responder responder_{web_};
  std::optional<Authority> authority_;
  Descriptor epoll_{::epoll_create1(EPOLL_CLOEXEC)};
  Descriptor stop_{::eventfd(0, EFD_CLOEXEC)};
  bool may_accept_ = false;
  std::uint64_t last_key_ = stop_key;
  std::unordered_map<std::uint64_t, Connection> connections_;
  std::multimap<Instant, std::uint64_t> delayed_;
  std::array<char, read_bytes> scratch_{};
  std::string spare_output_;
  std::jthread thread_;  // Last, so that it is joined before the rest is destroyed.
};

Server::Server(Settings settings) {
  validate(settings);
  loop_ = std::make_unique<Loop>(std::move(settings));
}

Server::~Server() = default;

const Web& Server::web() const {
  return loop_->web();
}

Totals Server::totals() const {
  return loop_->responder().totals();
}

void Server::advance(Duration time) {
  loop_->responder().advance(time);
}

}  // namespace forager::simweb
