#pragma once

#include <memory>
#include <utility>

namespace lineup {

/// Keeps a stream open. Once it is destroyed or cancelled, none of the stream's callbacks runs.
class [[nodiscard]] Subscription {
 public:
  Subscription() = default;
  explicit Subscription(std::shared_ptr<void> hold) : hold_(std::move(hold)) {}
  Subscription(Subscription&&) = default;
  Subscription& operator=(Subscription&&) = default;

  void cancel() { hold_.reset(); }

 private:
  std::shared_ptr<void> hold_;
};

}  // namespace lineup
