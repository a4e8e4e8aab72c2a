#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <utility>

namespace lineup {

/// A player's token or a server's key. A blank one sends none, for a Lineup with no authentication.
struct Credential {
  /// Call it now or later, on the thread that calls update(). Nothing means an outage, and the provider is asked again.
  using Reply = std::function<void(std::optional<std::string>)>;
  /// It is asked for the first token, and again when Lineup refuses one.
  using Provider = std::function<void(Reply)>;

  Credential() = default;
  Credential(std::string text) : fixed(std::move(text)) {}
  Credential(const char* text) : fixed(text ? text : "") {}
  explicit Credential(Provider ask) : provider(std::move(ask)) {}

  std::string fixed;
  Provider provider;
};

struct Options {
  /// How long one try may take.
  std::chrono::milliseconds call_timeout{20'000};
  /// How long a call is tried in all, before it is UNREACHABLE. Results and streams have no limit.
  std::chrono::milliseconds patience{60'000};
  /// The pause before the first retry. It doubles up to 10 s, with jitter.
  std::chrono::milliseconds first_pause{250};
  /// How long a stream may be silent before it is opened again. Keep-alives come every 15 s.
  std::chrono::milliseconds idle_timeout{40'000};
};

}  // namespace lineup
