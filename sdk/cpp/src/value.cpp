// This is the one file that uses nlohmann/json.
#include "lineup/value.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <locale>
#include <sstream>

// A namespace of our own keeps the linker from mixing this copy with a game's, which may be built with exceptions.
#define nlohmann lineup_nlohmann
// Its lexer asserts where the locale's decimal point is longer than a byte. Builder reads fractions for itself.
#define JSON_ASSERT(condition) static_cast<void>(sizeof(condition))
#include <nlohmann/json.hpp>

namespace lineup {
namespace {

using Json = nlohmann::json;

constexpr std::size_t deepest = 64;

// The default handler would abort, and these two differ only on a byte that is not UTF-8.
bool isUtf8(const Json& text) {
  return text.dump(-1, ' ', false, Json::error_handler_t::replace) == text.dump(-1, ' ', false, Json::error_handler_t::ignore);
}

Error unwritable(const std::string& field, const char* fault) {
  return {Code::InvalidArgument, reason::InvalidField, field + ": " + fault, {{"field", field}}};
}

std::optional<Error> convert(const Value& from, const std::string& field, Json& to) {
  switch (from.kind()) {
    case Value::Kind::Null:
      break;
    case Value::Kind::Boolean:
      to = from.boolean();
      break;
    case Value::Kind::Number:
      if (!std::isfinite(from.number())) return unwritable(field, "is not a finite number");
      if (std::abs(from.number()) < 1e15 && from.number() == std::trunc(from.number())) {
        to = static_cast<std::int64_t>(from.number());
      } else {
        to = from.number();
      }
      break;
    case Value::Kind::String:
      to = from.text();
      if (!isUtf8(to)) return unwritable(field, "is not UTF-8");
      break;
    case Value::Kind::List:
      to = Json::array();
      for (std::size_t i = 0; i < from.items().size(); i++) {
        if (auto fault = convert(from.items()[i], field + "[" + std::to_string(i) + "]", to[i])) return fault;
      }
      break;
    case Value::Kind::Object:
      to = Json::object();
      for (std::size_t i = 0; i < from.items().size(); i++) {
        const std::string& key = from.keys()[i];
        if (!isUtf8(key)) return unwritable(field, "has a key that is not UTF-8");
        if (auto fault = convert(from.items()[i], (field.empty() ? field : field + ".") + key, to[key])) return fault;
      }
      break;
  }
  return std::nullopt;
}

}  // namespace

// Builder takes the parser's events, so that a fault is a return value and never an exception.
class Value::Builder {
 public:
  Value root;

  bool null() { return put({}); }
  bool boolean(bool value) { return put(value); }
  bool number_integer(std::int64_t value) { return put(static_cast<double>(value)); }
  bool number_unsigned(std::uint64_t value) { return put(static_cast<double>(value)); }
  // The text has the C locale's decimal point.
  bool number_float(double /*value*/, std::string text) {
    if (auto point = text.find_first_not_of("0123456789+-eE"); point != std::string::npos) text[point] = '.';
    std::istringstream in(text);
    in.imbue(std::locale::classic());
    double number = 0;
    in >> number;
    return put(number);
  }
  bool string(std::string& text) { return put(std::move(text)); }
  static bool binary(Json::binary_t& /*bytes*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open(object()); }
  bool start_array(std::size_t /*size*/) { return open(list()); }
  bool key(std::string& text) {
    open_.back().keys_.push_back(std::move(text));
    return true;
  }
  bool end_object() { return end_array(); }
  bool end_array() {
    Value whole = std::move(open_.back());
    open_.pop_back();
    return put(std::move(whole));
  }
  static bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const Json::exception& /*fault*/) { return false; }

 private:
  bool open(Value value) {
    open_.push_back(std::move(value));
    return open_.size() <= deepest;
  }
  bool put(Value value) {
    if (open_.empty()) {
      root = std::move(value);
    } else {
      open_.back().items_.push_back(std::move(value));
    }
    return true;
  }

  std::vector<Value> open_;
};

Value::Value(const std::vector<std::string>& texts) : kind_(Kind::List), items_(texts.begin(), texts.end()) {}

Value::Value(const std::map<std::string, double>& numbers) : kind_(Kind::Object) {
  for (const auto& [key, number] : numbers) set(key, number);
}

Value Value::list() {
  Value value;
  value.kind_ = Kind::List;
  return value;
}

Value Value::object() {
  Value value;
  value.kind_ = Kind::Object;
  return value;
}

std::optional<Value> Value::parse(std::string_view json) {
  Builder builder;
  if (!Json::sax_parse(json.data(), json.data() + json.size(), &builder)) return std::nullopt;
  return std::move(builder.root);
}

Result<std::string> Value::json() const {
  Json json;
  if (auto fault = convert(*this, "", json)) return *fault;
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

const Value& Value::operator[](std::string_view key) const {
  static const Value absent;
  for (std::size_t i = 0; i < keys_.size(); i++) {
    if (keys_[i] == key) return items_[i];
  }
  return absent;
}

Value& Value::add(Value item) {
  if (kind_ != Kind::List) *this = list();
  items_.push_back(std::move(item));
  return *this;
}

Value& Value::set(std::string key, Value item) {
  if (kind_ != Kind::Object) *this = object();
  for (std::size_t i = 0; i < keys_.size(); i++) {
    if (keys_[i] == key) {
      items_[i] = std::move(item);
      return *this;
    }
  }
  keys_.push_back(std::move(key));
  items_.push_back(std::move(item));
  return *this;
}

}  // namespace lineup
