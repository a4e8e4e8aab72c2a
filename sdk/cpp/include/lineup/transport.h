#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace lineup {

struct HttpRequest {
  std::string method{};
  /// It is percent-encoded already.
  std::string url{};
  std::vector<std::pair<std::string, std::string>> headers{};
  std::string body{};
};

struct HttpProgress {
  /// The reply's status, or 0 until that is known.
  int status = 0;
  /// The part of the body that has come since the last poll.
  std::string bytes{};
  /// No more will come.
  bool finished = false;
  /// Why it finished without the whole reply, if it did.
  std::string failure{};
};

/// One request and its reply. Destroying it cancels the request.
class HttpExchange {
 public:
  virtual ~HttpExchange() = default;
  virtual HttpProgress poll() = 0;
};

struct Datagram {
  std::string bytes{};
  /// How long it lay unread, if that is known. It keeps the game's frame time out of a ping.
  std::chrono::microseconds age{0};
};

/// A socket that talks to one address.
class UdpSocket {
 public:
  virtual ~UdpSocket() = default;
  /// Returns false if it cannot send yet, as while the name is being resolved.
  virtual bool transmit(const std::string& bytes) = 0;
  virtual std::optional<Datagram> poll() = 0;
};

/// A client's way to the network. It is called only from the client's thread, and must never block.
class Transport {
 public:
  virtual ~Transport() = default;

  /// Begins a request, and never returns null. It must send it once, follow no redirect, set no time limit,
  /// and pass on the body as it comes, since a stream's has no end.
  virtual std::unique_ptr<HttpExchange> begin(const HttpRequest& request) = 0;
  /// Opens a socket to host:port. With null, regions are measured over HTTP.
  virtual std::unique_ptr<UdpSocket> openUdp(const std::string& /*address*/) { return nullptr; }
  /// It is called at the start of each of a client's updates.
  virtual void update() {}
  /// The clock for pauses, time limits and pings.
  virtual std::chrono::steady_clock::time_point now() { return std::chrono::steady_clock::now(); }
};

}  // namespace lineup
