// Fields to and from JSON. Reading never fails: what is missing, null or of another kind is left blank.
#pragma once

#include <type_traits>

#include "wire.h"

namespace lineup::detail {

void read(const Value& from, bool& to);
void read(const Value& from, double& to);
void read(const Value& from, std::int32_t& to);
void read(const Value& from, std::uint32_t& to);
void read(const Value& from, std::string& to);
void read(const Value& from, Value& to);
void read(const Value& from, Duration& to);
void read(const Value& from, Timestamp& to);

template <class T>
void readEnum(const Value& from, T& to, int count) {
  for (int i = 0; i < count; i++) {
    if (from.text() == apiName(static_cast<T>(i))) to = static_cast<T>(i);
  }
}

template <class T>
void read(const Value& from, std::optional<T>& to) {
  if (from.kind() != Value::Kind::Null) read(from, to.emplace());
}

template <class T>
void read(const Value& from, std::vector<T>& to) {
  if (from.kind() != Value::Kind::List) return;
  to = std::vector<T>(from.items().size());
  for (std::size_t i = 0; i < to.size(); i++) read(from.items()[i], to[i]);
}

template <class T>
void read(const Value& from, std::map<std::string, T>& to) {
  for (std::size_t i = 0; i < from.keys().size(); i++) read(from.items()[i], to[from.keys()[i]]);
}

template <class T>
T decode(const Value& from) {
  T to{};
  read(from, to);
  return to;
}

template <class T>
Result<T> decode(const Result<Value>& reply) {
  if (!reply) return reply.error();
  return decode<T>(*reply);
}

template <class T>
bool isSet(const std::optional<T>& field) {
  return field.has_value();
}

template <class T>
bool isSet(const T& field) {
  if constexpr (std::is_scalar_v<T>) {
    return field != T{};
  } else {
    return !field.empty();
  }
}

template <class T>
Value write(const T& from) {
  if constexpr (std::is_enum_v<T>) {
    return apiName(from);
  } else {
    return from;
  }
}

template <class T>
Value write(const std::optional<T>& from) {
  return write(*from);
}

template <class T>
Value write(const std::vector<T>& from) {
  Value to = Value::list();
  for (const T& item : from) to.add(write(item));
  return to;
}

template <class T>
Value write(const std::map<std::string, T>& from) {
  Value to = Value::object();
  for (const auto& [key, item] : from) to.set(key, write(item));
  return to;
}

}  // namespace lineup::detail
