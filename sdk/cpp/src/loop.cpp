#include "loop.h"

#include <algorithm>

namespace lineup::detail {
namespace {

constexpr Duration longestFrame = std::chrono::seconds(1);

// Raised lowers its flag even if a callback throws.
struct Raised {
  explicit Raised(bool& raise) : flag(raise) { flag = true; }
  ~Raised() { flag = false; }
  bool& flag;
};

}  // namespace

Error closedError() { return {Code::Cancelled, reason::Closed, "the client is closed"}; }

Loop::Loop(std::shared_ptr<Transport> transport, Options options)
    : transport_(std::move(transport)), options_(options), updated_at_(transport_->now()) {}

void Loop::update() {
  if (updating_) return;
  const Raised updating(updating_);
  const auto frame = std::chrono::duration_cast<Duration>(transport_->now() - updated_at_);
  updated_at_ += frame;
  now_ += std::min(frame, longestFrame);
  if (!closed_) transport_->update();
  stepTasks();
  // What these callbacks post waits for the next update, so one that tries again at once cannot hold the frame.
  for (std::size_t due = callbacks_.size(); due > 0 && !callbacks_.empty(); due--) {
    const std::function<void()> callback = std::move(callbacks_.front());
    callbacks_.pop_front();
    callback();
  }
}

void Loop::stepTasks() {
  if (stepping_) return;
  const Raised stepping(stepping_);
  // A step may start a task. The end of one may even close the loop, if its callback held the client.
  do {
    for (std::size_t i = 0; i < tasks_.size(); i++) {
      if (const auto task = tasks_[i]; task->step()) tasks_[i] = nullptr;
    }
    tasks_.erase(std::remove(tasks_.begin(), tasks_.end(), nullptr), tasks_.end());
  } while (closed_ && !tasks_.empty());
}

void Loop::close() {
  closed_ = true;
  stepTasks();
}

void Loop::discard() {
  discarded_ = true;
  close();
  std::deque<std::function<void()>>().swap(callbacks_);
}

void Loop::start(std::shared_ptr<Task> task) {
  tasks_.push_back(std::move(task));
  if (discarded_) stepTasks();
}

void Loop::post(std::function<void()> callback) {
  if (!discarded_) callbacks_.push_back(std::move(callback));
}

}  // namespace lineup::detail
