#pragma once

#include "codec.h"
#include "lineup/subscription.h"
#include "loop.h"
#include "request.h"

namespace lineup::detail {

struct CallOptions {
  // It is tried until it is answered, however long that takes.
  bool endless = false;
  // It is not sent until these are over.
  std::vector<std::weak_ptr<Task>> after{};
  // If this says so before any try could have got through, it ends as PLAYER_CANCELLED.
  std::function<bool()> withdrawn{};
};

struct StreamHandlers {
  Handler<Value> event{};
  Handler<bool> link{};
  Callback<Done> done{};
};

// Link is the way to Lineup with one credential. Its calls and streams answer in a later step of the loop,
// and never at once. Only callForGame and subscribe take the game's own callbacks.
class Link : public std::enable_shared_from_this<Link> {
 public:
  Link(std::shared_ptr<Loop> loop, std::string url, Credential credential);

  const std::shared_ptr<Loop>& loop() const { return loop_; }
  const std::string& url() const { return url_; }

  std::weak_ptr<Task> call(Request request, Callback<Value> done, CallOptions options = {});
  Subscription watch(Request request, StreamHandlers handlers);

  template <class T>
  std::weak_ptr<Task> callForGame(Request request, Callback<T> done, CallOptions options = {}) {
    return call(std::move(request), posted([done](const Result<Value>& reply) { if (done) done(decode<T>(reply)); }), std::move(options));
  }

  template <class T>
  Subscription subscribe(Request request, Handler<T> on_event, Callback<Done> done) {
    return watchForGame(std::move(request), [on_event](const Value& event) { if (on_event) on_event(decode<T>(event)); }, std::move(done));
  }

 private:
  friend class Tries;

  Callback<Value> posted(Callback<Value> done) const;
  Subscription watchForGame(Request request, Handler<Value> on_event, Callback<Done> done);
  void askProvider();

  std::shared_ptr<Loop> loop_;
  std::string url_;
  Credential::Provider provider_;
  // token_ is unset while the provider has yet to give one.
  std::optional<std::string> token_;
  // tokens_ counts those given, so that calls refused with the same one ask only once.
  int tokens_ = 0;
  // asks_ counts the provider's asks, and failed_asks_ is the latest of them to have failed.
  int asks_ = 0;
  int failed_asks_ = 0;
  std::optional<Duration> asked_at_;
};

Error cancelledError();

}  // namespace lineup::detail
