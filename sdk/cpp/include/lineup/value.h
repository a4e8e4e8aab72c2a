#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lineup/result.h"

namespace lineup {

using Duration = std::chrono::microseconds;
using Timestamp = std::chrono::time_point<std::chrono::system_clock, Duration>;

/// A JSON value, such as a player's attribute. Reading one as the wrong kind gives zero or nothing.
class Value {
 public:
  enum class Kind { Null, Boolean, Number, String, List, Object };

  Value() = default;
  Value(bool boolean) : kind_(Kind::Boolean), number_(boolean ? 1 : 0) {}
  Value(double number) : kind_(Kind::Number), number_(number) {}
  Value(int number) : kind_(Kind::Number), number_(number) {}
  Value(unsigned number) : kind_(Kind::Number), number_(number) {}
  Value(const char* text) : kind_(Kind::String), text_(text) {}
  Value(std::string text) : kind_(Kind::String), text_(std::move(text)) {}
  Value(const std::vector<std::string>& texts);
  Value(const std::map<std::string, double>& numbers);
  /// Wide text would otherwise be taken for true.
  Value(const void*) = delete;
  static Value list();
  static Value object();

  /// Gives nothing if the text is not JSON, or is nested over 64 deep.
  static std::optional<Value> parse(std::string_view json);
  /// Fails, naming the field, on text that is not UTF-8 and on a number that is not finite.
  Result<std::string> json() const;

  Kind kind() const { return kind_; }
  bool boolean() const { return kind_ == Kind::Boolean && number_ != 0; }
  double number() const { return kind_ == Kind::Number ? number_ : 0; }
  const std::string& text() const { return text_; }
  /// A list's items, or an object's values in the order of keys().
  const std::vector<Value>& items() const { return items_; }
  const std::vector<std::string>& keys() const { return keys_; }
  /// It is null if there is no such key.
  const Value& operator[](std::string_view key) const;

  /// Adds to a list. Any other value becomes an empty list first.
  Value& add(Value item);
  /// Sets a key of an object. Any other value becomes an empty object first.
  Value& set(std::string key, Value item);

 private:
  class Builder;

  Kind kind_ = Kind::Null;
  double number_ = 0;
  std::string text_;
  std::vector<std::string> keys_;
  std::vector<Value> items_;
};

}  // namespace lineup
