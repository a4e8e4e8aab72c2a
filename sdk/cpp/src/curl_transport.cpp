#include "lineup/curl_transport.h"

#include <curl/curl.h>

#include <cstring>

#ifndef _WIN32
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>
#endif

namespace lineup {
namespace {

// Multi runs a transport's transfers, and keeps their connections.
struct Multi {
  Multi() {
    // It is never undone, since the game may use libcurl too.
    [[maybe_unused]] static const CURLcode initialised = curl_global_init(CURL_GLOBAL_DEFAULT);
    handle = curl_multi_init();
  }
  ~Multi() { curl_multi_cleanup(handle); }
  Multi(const Multi&) = delete;
  Multi& operator=(const Multi&) = delete;

  void perform() const {
    int count = 0;
    curl_multi_perform(handle, &count);
    while (const CURLMsg* message = curl_multi_info_read(handle, &count)) {
      void* outcome = nullptr;
      curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &outcome);
      *static_cast<std::optional<CURLcode>*>(outcome) = message->data.result;
    }
  }

  CURLM* handle;
};

struct Transfer {
  Transfer(std::shared_ptr<Multi> owner, const std::string& url) : multi(std::move(owner)), easy(curl_easy_init()) {
    set(CURLOPT_URL, url.c_str());
    set(CURLOPT_PRIVATE, &outcome);
    set(CURLOPT_NOSIGNAL, 1L);
#if LIBCURL_VERSION_NUM >= 0x075700
    // Otherwise ending a transfer would wait for a name that is still being resolved.
    set(CURLOPT_QUICK_EXIT, 1L);
#endif
  }
  ~Transfer() {
    curl_multi_remove_handle(multi->handle, easy);
    curl_easy_cleanup(easy);
  }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;

  template <class T>
  void set(CURLoption option, T value) const {
    curl_easy_setopt(easy, option, value);
  }

  void start() {
    if (curl_multi_add_handle(multi->handle, easy) != CURLM_OK) outcome = CURLE_FAILED_INIT;
    multi->perform();
  }

  std::shared_ptr<Multi> multi;
  CURL* easy;
  std::optional<CURLcode> outcome;
};

class CurlExchange final : public HttpExchange {
 public:
  CurlExchange(std::shared_ptr<Multi> multi, const HttpRequest& request, const std::string& ca_file) : transfer_(std::move(multi), request.url) {
    for (const auto& [name, value] : request.headers) addHeader(std::string(name).append(": ").append(value));
    addHeader("Expect:");
    transfer_.set(CURLOPT_HTTPHEADER, headers_.get());
    transfer_.set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
    if (!request.body.empty()) {
      transfer_.set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
      transfer_.set(CURLOPT_COPYPOSTFIELDS, request.body.c_str());
    }
    if (request.method != "GET") {
      transfer_.set(CURLOPT_PREREQFUNCTION, &sendOnce);
      transfer_.set(CURLOPT_PREREQDATA, this);
    }
    if (!ca_file.empty()) transfer_.set(CURLOPT_CAINFO, ca_file.c_str());
#if LIBCURL_VERSION_NUM >= 0x075500
    transfer_.set(CURLOPT_PROTOCOLS_STR, "http,https");
#else
    transfer_.set(CURLOPT_PROTOCOLS, static_cast<long>(CURLPROTO_HTTP | CURLPROTO_HTTPS));
#endif
    // Over HTTP/2 every retry would share the connection that has stalled.
    transfer_.set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
    transfer_.set(CURLOPT_PATH_AS_IS, 1L);
    transfer_.set(CURLOPT_WRITEFUNCTION, &keep);
    transfer_.set(CURLOPT_WRITEDATA, this);
    transfer_.start();
  }

  HttpProgress poll() override {
    long status = 0;
    curl_easy_getinfo(transfer_.easy, CURLINFO_RESPONSE_CODE, &status);
    HttpProgress progress{static_cast<int>(status), std::exchange(bytes_, {}), transfer_.outcome.has_value()};
    if (const CURLcode code = transfer_.outcome.value_or(CURLE_OK); code != CURLE_OK) {
      progress.failure = code == CURLE_ABORTED_BY_CALLBACK ? "the connection was closed" : curl_easy_strerror(code);
    }
    return progress;
  }

 private:
  void addHeader(const std::string& line) { headers_.reset(curl_slist_append(headers_.release(), line.c_str())); }

  static std::size_t keep(char* bytes, std::size_t /*one*/, std::size_t size, void* self) {
    static_cast<CurlExchange*>(self)->bytes_.append(bytes, size);
    return size;
  }

  // libcurl sends a request again by itself if a reused connection closes, and the client must know of each repeat.
  static int sendOnce(void* self, char* /*ip*/, char* /*local_ip*/, int /*port*/, int /*local_port*/) {
    return std::exchange(static_cast<CurlExchange*>(self)->sent_, true) ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
  }

  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers_{nullptr, curl_slist_free_all};
  std::string bytes_;
  bool sent_ = false;
  Transfer transfer_;
};

#ifdef _WIN32
bool stopBlocking(curl_socket_t udp) {
  u_long on = 1;
  return ioctlsocket(udp, FIONBIO, &on) == 0;
}

void closeUdp(curl_socket_t udp) { closesocket(udp); }

std::optional<Datagram> readUdp(curl_socket_t udp) {
  char bytes[1500];
  const int size = recv(udp, bytes, sizeof bytes, 0);
  if (size < 0) return std::nullopt;
  return Datagram{std::string(bytes, static_cast<std::size_t>(size))};
}
#else
bool stopBlocking(curl_socket_t udp) {
  const int on = 1;
  setsockopt(udp, SOL_SOCKET, SO_TIMESTAMP, &on, sizeof on);
  return fcntl(udp, F_SETFD, FD_CLOEXEC) == 0 && fcntl(udp, F_SETFL, O_NONBLOCK) == 0;
}

void closeUdp(curl_socket_t udp) { close(udp); }

std::optional<Datagram> readUdp(curl_socket_t udp) {
  char bytes[1500];
  alignas(cmsghdr) char control[64];
  iovec buffer{bytes, sizeof bytes};
  msghdr message{};
  message.msg_iov = &buffer;
  message.msg_iovlen = 1;
  message.msg_control = control;
  message.msg_controllen = sizeof control;
  const ssize_t size = recvmsg(udp, &message, 0);
  if (size < 0) return std::nullopt;
  Datagram datagram{std::string(bytes, static_cast<std::size_t>(size))};
  if (const cmsghdr* stamp = CMSG_FIRSTHDR(&message); stamp && stamp->cmsg_level == SOL_SOCKET && stamp->cmsg_type == SCM_TIMESTAMP) {
    timeval came{};
    std::memcpy(&came, CMSG_DATA(stamp), sizeof came);
    const auto now = std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::system_clock::now().time_since_epoch());
    datagram.age = now - std::chrono::seconds(came.tv_sec) - std::chrono::microseconds(came.tv_usec);
  }
  return datagram;
}
#endif

// CurlUdp has libcurl resolve the name, since the system's resolver blocks. It takes each address that libcurl would
// connect to, and lets it connect to none.
class CurlUdp final : public UdpSocket {
 public:
  CurlUdp(std::shared_ptr<Multi> multi, const std::string& address) : transfer_(std::move(multi), "http://" + address) {
    transfer_.set(CURLOPT_PROXY, "");
    transfer_.set(CURLOPT_FRESH_CONNECT, 1L);
    transfer_.set(CURLOPT_CONNECT_ONLY, 1L);
    transfer_.set(CURLOPT_OPENSOCKETFUNCTION, &take);
    transfer_.set(CURLOPT_OPENSOCKETDATA, this);
    transfer_.start();
  }
  ~CurlUdp() override {
    for (const auto& open : sockets_) closeUdp(open.second);
  }

  bool transmit(const std::string& bytes) override {
    bool sent = false;
    for (const auto& open : sockets_) sent = send(open.second, bytes.data(), static_cast<unsigned short>(bytes.size()), 0) >= 0 || sent;
    return sent;
  }

  std::optional<Datagram> poll() override {
    for (const auto& open : sockets_) {
      if (auto datagram = readUdp(open.second)) return datagram;
    }
    return std::nullopt;
  }

 private:
  // take opens one socket for IPv4 and one for IPv6, since the player may reach only one of them.
  static curl_socket_t take(void* self, curlsocktype /*purpose*/, curl_sockaddr* address) {
    auto& sockets = static_cast<CurlUdp*>(self)->sockets_;
    for (const auto& open : sockets) {
      if (open.first == address->family) return CURL_SOCKET_BAD;
    }
    const curl_socket_t udp = socket(address->family, SOCK_DGRAM, 0);
    if (udp == CURL_SOCKET_BAD) return CURL_SOCKET_BAD;
    if (stopBlocking(udp) && connect(udp, &address->addr, static_cast<curl_socklen_t>(address->addrlen)) == 0) {
      sockets.emplace_back(address->family, udp);
    } else {
      closeUdp(udp);
    }
    return CURL_SOCKET_BAD;
  }

  std::vector<std::pair<int, curl_socket_t>> sockets_;
  Transfer transfer_;
};

class CurlTransport final : public Transport {
 public:
  explicit CurlTransport(std::string ca_file) : ca_file_(std::move(ca_file)) {}

  std::unique_ptr<HttpExchange> begin(const HttpRequest& request) override { return std::make_unique<CurlExchange>(multi(), request, ca_file_); }
  std::unique_ptr<UdpSocket> openUdp(const std::string& address) override { return std::make_unique<CurlUdp>(multi(), address); }

  void update() override {
    if (const auto live = multi_.lock()) live->perform();
  }

 private:
  // Only the transfers hold it, so its idle connections close with the last of them. A client's stream keeps them open.
  std::shared_ptr<Multi> multi() {
    auto live = multi_.lock();
    if (!live) multi_ = live = std::make_shared<Multi>();
    return live;
  }

  std::weak_ptr<Multi> multi_;
  std::string ca_file_;
};

}  // namespace

std::shared_ptr<Transport> makeCurlTransport(const std::string& ca_file) { return std::make_shared<CurlTransport>(ca_file); }

}  // namespace lineup
