#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "lineup/options.h"
#include "lineup/transport.h"
#include "lineup/value.h"

namespace lineup::detail {

// Task is work that a loop moves on in each update. It never runs the game's code, but posts it.
class Task {
 public:
  virtual ~Task() = default;
  // step returns whether the task is over, which it must be once the loop is closed.
  virtual bool step() = 0;
};

// Loop runs a client's tasks, and then the game's callbacks. No task is under way while a callback runs,
// so a callback may do anything to the client.
class Loop {
 public:
  Loop(std::shared_ptr<Transport> transport, Options options);

  void update();
  void close();
  // discard closes the loop for a client that is destroyed, so it drops every callback.
  void discard();

  void start(std::shared_ptr<Task> task);
  void post(std::function<void()> callback);

  template <class T>
  void post(const Handler<T>& handler, const T& value) {
    if (handler) post([handler, value] { handler(value); });
  }

  // emit looks a handler up only when it is due, since an earlier callback may replace it.
  template <class T>
  void emit(const std::shared_ptr<void>& owner, const Handler<T>& slot, const T& value) {
    post([owner, this, &slot, value] {
      if (const Handler<T> handler = slot; handler && !closed_) handler(value);
    });
  }

  bool closed() const { return closed_; }
  Transport& transport() const { return *transport_; }
  const Options& options() const { return options_; }
  // now leaves out the game's long stalls, such as a level's loading, in which no call could have got anywhere.
  Duration now() const { return now_; }

 private:
  void stepTasks();

  std::shared_ptr<Transport> transport_;
  Options options_;
  std::vector<std::shared_ptr<Task>> tasks_;
  std::deque<std::function<void()>> callbacks_;
  std::chrono::steady_clock::time_point updated_at_;
  Duration now_{0};
  bool updating_ = false;
  bool stepping_ = false;
  bool closed_ = false;
  bool discarded_ = false;
};

Error closedError();

}  // namespace lineup::detail
