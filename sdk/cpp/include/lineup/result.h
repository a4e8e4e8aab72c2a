#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>

#include "lineup/reasons.h"

namespace lineup {

/// gRPC's status codes.
enum class Code {
  Ok,
  Cancelled,
  Unknown,
  InvalidArgument,
  DeadlineExceeded,
  NotFound,
  AlreadyExists,
  PermissionDenied,
  ResourceExhausted,
  FailedPrecondition,
  Aborted,
  OutOfRange,
  Unimplemented,
  Internal,
  Unavailable,
  DataLoss,
  Unauthenticated,
};

struct Error {
  Code code = Code::Ok;
  /// What went wrong, for programs. Compare it with the constants in lineup::reason.
  std::string reason{};
  /// What went wrong, for people.
  std::string message{};
  /// Facts that go with the reason, such as `field` or `until`.
  std::map<std::string, std::string> metadata{};
};

/// A value or an error. The one that it does not have is blank, so reading either is always safe.
template <class T>
class Result {
 public:
  Result(T value) : value_(std::move(value)), ok_(true) {}
  Result(Error error) : error_(std::move(error)) {}

  explicit operator bool() const { return ok_; }
  const T& operator*() const { return value_; }
  const T* operator->() const { return &value_; }
  const Error& error() const { return error_; }

 private:
  T value_{};
  Error error_;
  bool ok_ = false;
};

/// The value of a call that has nothing to give.
struct Done {};

/// Hears of each event of a kind. It may be empty.
template <class T>
using Handler = std::function<void(const T&)>;

/// Hears once how a call came out. It may be empty.
template <class T>
using Callback = Handler<Result<T>>;

}  // namespace lineup
