#include "link.h"

#include <algorithm>

#include "sse.h"

namespace lineup::detail {
namespace {

using Headers = std::vector<std::pair<std::string, std::string>>;

constexpr Duration longestPause = std::chrono::seconds(10);
// No reply of Lineup's is nearly so large.
constexpr std::size_t largestReply = std::size_t{64} << 20;

Error outage(std::string cause) { return {Code::Unavailable, reason::Unreachable, std::move(cause)}; }

// A key that was read from a file often ends in a line break.
std::string trimmed(const std::string& text) {
  const auto first = text.find_first_not_of(" \t\r\n");
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1);
}

}  // namespace

Error cancelledError() { return {Code::Cancelled, reason::PlayerCancelled, "the search was cancelled"}; }

// Tries is what a call and a stream share: the credential, one exchange at a time, and the pauses between them.
class Tries : public Task {
 protected:
  Tries(std::shared_ptr<Link> link, Request request) : link_(std::move(link)), loop_(*link_->loop_), request_(std::move(request)) {}

  // begin starts a try if one is due and has its credential.
  std::optional<Error> begin(const Headers& headers) {
    if (loop_.now() < due_at_) return std::nullopt;
    if (!link_->token_) return awaitToken();
    awaited_ask_ = 0;
    const Result<HttpRequest> made = toHttp(link_->url_, request_);
    if (!made) return made.error();
    HttpRequest http = *made;
    http.headers.insert(http.headers.end(), headers.begin(), headers.end());
    if (const std::string& token = *link_->token_; !token.empty()) {
      if (std::any_of(token.begin(), token.end(), [](char c) { return static_cast<unsigned char>(c) < ' '; })) {
        return Error{Code::InvalidArgument, reason::InvalidCredential, "the credential has a line break or a control character in it"};
      }
      http.headers.emplace_back("Authorization", "Bearer " + token);
    }
    used_token_ = link_->tokens_;
    body_.clear();
    exchange_ = loop_.transport().begin(http);
    return std::nullopt;
  }

  // retry ends a try that failed, and returns whether there is to be another.
  bool retry(const Error& error) {
    const bool was_sent = std::exchange(exchange_, nullptr) != nullptr;
    if (error.code == Code::Unauthenticated && (error.reason == reason::TokenExpired || error.reason == reason::InvalidCredential)) {
      if (!link_->provider_ || std::exchange(refreshed_, true)) return false;
      if (link_->tokens_ == used_token_) link_->token_.reset();
      return true;
    }
    if (!isPassing(error)) return false;
    if (was_sent) refreshed_ = false;  // The fresh token may expire in its turn before the outage is over.
    pause_ = std::clamp<Duration>(pause_.count() > 0 ? pause_ * 2 : Duration(loop_.options().first_pause), Duration(1000), longestPause);
    const Duration jitter(randomBelow(static_cast<std::uint64_t>(pause_.count() / 2)));
    const auto asked = error.metadata.find("retry_after");
    due_at_ = loop_.now() + (asked == error.metadata.end() ? pause_ - jitter : std::max(decode<Duration>(Value(asked->second)), pause_) + jitter);
    return true;
  }

  std::shared_ptr<Link> link_;
  Loop& loop_;
  Request request_;
  std::unique_ptr<HttpExchange> exchange_;
  std::string body_;
  Duration pause_{0};
  Duration due_at_{0};
  // refreshed_ says that the credential has been replaced for this task, so another refusal stands.
  bool refreshed_ = false;

 private:
  std::optional<Error> awaitToken() {
    if (link_->asked_at_ && loop_.now() - *link_->asked_at_ >= loop_.options().call_timeout) {
      link_->asked_at_.reset();
      link_->failed_asks_ = link_->asks_;
    }
    if (awaited_ask_ != 0 && link_->failed_asks_ >= awaited_ask_) {
      awaited_ask_ = 0;
      return outage("the credential's provider gave none");
    }
    if (!link_->asked_at_) link_->askProvider();
    awaited_ask_ = link_->asks_;
    return std::nullopt;
  }

  int used_token_ = 0;
  int awaited_ask_ = 0;
};

namespace {

class Call final : public Tries {
 public:
  Call(std::shared_ptr<Link> link, Request request, Callback<Value> done, CallOptions options)
      : Tries(std::move(link), std::move(request)), done_(std::move(done)), options_(std::move(options)) {
    options_.endless = options_.endless || request_.route == "/v1/results";
  }

  bool step() override {
    const std::optional<Result<Value>> outcome = advance();
    if (outcome) {
      exchange_.reset();
      done_(*outcome);
    }
    return outcome.has_value();
  }

 private:
  std::optional<Result<Value>> advance() {
    if (loop_.closed()) return closedError();
    if (!began_at_) {
      if (std::any_of(options_.after.begin(), options_.after.end(), [](const auto& task) { return !task.expired(); })) return std::nullopt;
      began_at_ = loop_.now();
    }
    if (!exchange_ && !maybe_done_ && options_.withdrawn && options_.withdrawn()) return cancelledError();
    if (std::optional<Result<Value>> reply = exchange_ ? listen() : send()) {
      const Error& error = reply->error();
      if (*reply) return reply;
      if (exchange_ && request_.method != "GET" && isOutage(error)) maybe_done_ = true;
      if (!retry(error)) return reply;
      last_failure_ = error;
    }
    if (options_.endless || loop_.now() - *began_at_ < loop_.options().patience) return std::nullopt;
    // Lineup's own word that it is busy tells the game more than UNREACHABLE would.
    if (last_failure_.code == Code::ResourceExhausted && !maybe_done_ && !exchange_) return last_failure_;
    return outage("Lineup could not be reached in time: " + last_failure_.message);
  }

  std::optional<Result<Value>> send() {
    sent_at_ = loop_.now();
    if (auto fault = begin({})) return *fault;
    return std::nullopt;
  }

  std::optional<Result<Value>> listen() {
    const HttpProgress progress = exchange_->poll();
    body_ += progress.bytes;
    if (body_.size() > largestReply) return outage("the reply is too large");
    if (!progress.finished) {
      if (loop_.now() - sent_at_ >= loop_.options().call_timeout) return outage("no reply came");
      return std::nullopt;
    }
    if (!progress.failure.empty()) return outage(progress.failure);
    if (progress.status == 200) {
      if (auto reply = Value::parse(body_); reply && reply->kind() == Value::Kind::Object) return Result<Value>(std::move(*reply));
    }
    return errorOf(progress.status, body_);
  }

  Callback<Value> done_;
  CallOptions options_;
  std::optional<Duration> began_at_;
  Duration sent_at_{0};
  // maybe_done_ says that an earlier try may have been carried out.
  bool maybe_done_ = false;
  Error last_failure_ = outage("no reply came");
};

class Stream final : public Tries {
 public:
  Stream(std::shared_ptr<Link> link, Request request, StreamHandlers handlers, std::weak_ptr<void> hold)
      : Tries(std::move(link), std::move(request)), handlers_(std::move(handlers)), hold_(std::move(hold)) {}

  bool step() override {
    if (hold_.expired()) return true;
    std::optional<Result<Done>> end = loop_.closed() ? closedError() : exchange_ ? listen() : send();
    if (!end) return false;
    if (!*end && retry(end->error())) {
      if (isPassing(end->error())) tellLink(false);
      return false;
    }
    exchange_.reset();
    if (!hold_.expired()) handlers_.done(*end);
    return true;
  }

 private:
  std::optional<Result<Done>> send() {
    parser_ = {};
    heard_at_ = opened_at_ = loop_.transport().now();
    // With a number in Last-Event-ID a stream that is over answers 204, which tells its end from a break.
    const auto after = decode<std::uint32_t>(request_.fields["after"]);
    Headers headers{{"Accept", "text/event-stream"}};
    if (after > 0) headers.emplace_back("Last-Event-ID", std::to_string(after));
    if (auto fault = begin(headers)) return *fault;
    return std::nullopt;
  }

  std::optional<Result<Done>> listen() {
    const HttpProgress progress = exchange_->poll();
    const auto now = loop_.transport().now();
    if (!progress.bytes.empty()) heard_at_ = now;
    body_ += progress.bytes;
    if (progress.status == 200 && !body_.empty()) {
      // A quiet stream has no event by which to show that it is well.
      if (now - opened_at_ >= longestPause) recover();
      // A page that something else sent in its place, such as a captive portal, is no sign that the link is up.
      if (parser_.held() == 0 && body_[0] == ':') tellLink(true);
      for (const SseEvent& event : parser_.feed(std::exchange(body_, {}))) {
        if (auto fault = deliver(event)) return *fault;
      }
    }
    if (body_.size() + parser_.held() > largestReply) return outage("the reply is too large");
    if (!progress.finished) {
      if (now - heard_at_ >= loop_.options().idle_timeout) return outage("the stream fell silent");
      return std::nullopt;
    }
    if (!progress.failure.empty()) return outage(progress.failure);
    if (progress.status == 204) return Result<Done>(Done{});
    return progress.status == 200 ? outage("the stream was closed") : errorOf(progress.status, body_);
  }

  std::optional<Error> deliver(const SseEvent& sent) {
    if (sent.name == "error") return errorOf(200, sent.data);
    if (hold_.expired() || (!sent.name.empty() && sent.name != "message")) return std::nullopt;
    const std::optional<Value> event = Value::parse(sent.data);
    if (!event) return outage("an event is not JSON");
    if (const Value& cursor = (*event)["cursor"]; !cursor.text().empty()) {
      request_.fields.set("after", cursor);
    } else if (const Value& number = (*event)["number"]; number.number() > request_.fields["after"].number()) {
      request_.fields.set("after", number);
    } else {
      return std::nullopt;
    }
    recover();
    tellLink(true);
    handlers_.event(*event);
    return std::nullopt;
  }

  void recover() {
    pause_ = Duration(0);
    refreshed_ = false;
  }

  void tellLink(bool up) {
    if (std::exchange(up_, up) != up && handlers_.link && !hold_.expired()) handlers_.link(up);
  }

  StreamHandlers handlers_;
  std::weak_ptr<void> hold_;
  SseParser parser_;
  std::chrono::steady_clock::time_point opened_at_;
  std::chrono::steady_clock::time_point heard_at_;
  std::optional<bool> up_;
};

}  // namespace

Link::Link(std::shared_ptr<Loop> loop, std::string url, Credential credential)
    : loop_(std::move(loop)), url_(std::move(url)), provider_(std::move(credential.provider)) {
  if (!provider_) token_ = trimmed(credential.fixed);
}

void Link::askProvider() {
  asked_at_ = loop_->now();
  const Credential::Reply reply = [weak = weak_from_this(), ask = ++asks_, tokens = tokens_](const std::optional<std::string>& token) {
    const auto link = weak.lock();
    // A slow provider's token is still good, unless a later ask has given one.
    if (!link || link->tokens_ != tokens) return;
    if (token) {
      link->token_ = trimmed(*token);
      link->tokens_++;
      link->asked_at_.reset();
    } else if (ask == link->asks_) {
      link->failed_asks_ = ask;
      link->asked_at_.reset();
    }
  };
  loop_->post([self = shared_from_this(), reply] {
    if (!self->loop_->closed()) self->provider_(reply);
  });
}

std::weak_ptr<Task> Link::call(Request request, Callback<Value> done, CallOptions options) {
  const std::shared_ptr<Task> task = std::make_shared<Call>(shared_from_this(), std::move(request), std::move(done), std::move(options));
  loop_->start(task);
  return task;
}

Subscription Link::watch(Request request, StreamHandlers handlers) {
  const std::shared_ptr<void> hold = std::make_shared<Done>();
  loop_->start(std::make_shared<Stream>(shared_from_this(), std::move(request), std::move(handlers), hold));
  return Subscription(hold);
}

Callback<Value> Link::posted(Callback<Value> done) const {
  return [loop = loop_, done = std::move(done)](const Result<Value>& reply) { loop->post(done, reply); };
}

Subscription Link::watchForGame(Request request, Handler<Value> on_event, Callback<Done> done) {
  const auto hold = std::make_shared<Subscription>();
  const std::weak_ptr<void> held = hold;
  StreamHandlers handlers;
  handlers.event = [loop = loop_, held, on_event = std::move(on_event)](const Value& event) {
    loop->post([loop, held, on_event, event] {
      if (!held.expired() && !loop->closed()) on_event(event);
    });
  };
  handlers.done = [loop = loop_, held, done = std::move(done)](const Result<Done>& end) {
    loop->post([held, done, end] {
      if (!held.expired() && done) done(end);
    });
  };
  *hold = watch(std::move(request), std::move(handlers));
  return Subscription(hold);
}

}  // namespace lineup::detail
