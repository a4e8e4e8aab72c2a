// Times are read by hand, since the standard library's readers follow the locale or the time zone.
#include "codec.h"

#include <algorithm>

namespace lineup::detail {
namespace {

// takeDigits takes up to so many digits from the front of the text.
std::int64_t takeDigits(std::string_view& text, int most) {
  std::int64_t number = 0;
  for (; most > 0 && !text.empty() && text[0] >= '0' && text[0] <= '9'; most--) {
    number = number * 10 + (text[0] - '0');
    text.remove_prefix(1);
  }
  return number;
}

bool takeMark(std::string_view& text, char mark) {
  const bool found = !text.empty() && text[0] == mark;
  if (found) text.remove_prefix(1);
  return found;
}

Duration takeSeconds(std::string_view& text) {
  Duration time = std::chrono::seconds(takeDigits(text, 12));
  if (takeMark(text, '.')) {
    for (std::int64_t unit = 100'000; !text.empty() && text[0] >= '0' && text[0] <= '9'; unit /= 10) {
      time += Duration(takeDigits(text, 1) * unit);
    }
  }
  return time;
}

std::int64_t daysSince1970(std::int64_t year, std::int64_t month, std::int64_t day) {
  // A year that begins in March has its leap day last.
  if (month <= 2) {
    year--;
    month += 12;
  }
  return year * 365 + year / 4 - year / 100 + year / 400 + (153 * (month - 3) + 2) / 5 + day - 719'469;
}

}  // namespace

void read(const Value& from, bool& to) { to = from.boolean(); }
void read(const Value& from, double& to) { to = from.number(); }
void read(const Value& from, std::string& to) { to = from.text(); }
void read(const Value& from, Value& to) { to = from; }

void read(const Value& from, std::int32_t& to) {
  to = static_cast<std::int32_t>(std::clamp<double>(from.number(), INT32_MIN, INT32_MAX));
}

void read(const Value& from, std::uint32_t& to) { to = static_cast<std::uint32_t>(std::clamp<double>(from.number(), 0, UINT32_MAX)); }

void read(const Value& from, Duration& to) {
  std::string_view text = from.text();
  const bool negative = takeMark(text, '-');
  to = takeSeconds(text) * (negative ? -1 : 1);
}

// Protobuf's JSON writes every time in UTC.
void read(const Value& from, Timestamp& to) {
  std::string_view text = from.text();
  bool whole = true;
  const auto part = [&](char mark) {
    const std::int64_t number = takeDigits(text, 4);
    whole = takeMark(text, mark) && whole;
    return number;
  };
  const std::int64_t year = part('-'), month = part('-'), day = part('T'), hour = part(':'), minute = part(':');
  const Duration seconds = takeSeconds(text);
  if (whole && text == "Z") to = Timestamp(std::chrono::minutes((daysSince1970(year, month, day) * 24 + hour) * 60 + minute) + seconds);
}

}  // namespace lineup::detail
