#include "sse.h"

#include <utility>

namespace lineup::detail {

std::vector<SseEvent> SseParser::feed(std::string_view bytes) {
  std::vector<SseEvent> events;
  for (const char c : bytes) {
    const bool rest_of_break = std::exchange(after_return_, c == '\r') && c == '\n';
    if (c != '\r' && c != '\n') {
      line_ += c;
    } else if (!rest_of_break) {
      endLine(events);
    }
  }
  return events;
}

void SseParser::endLine(std::vector<SseEvent>& events) {
  const std::string line = std::exchange(line_, {});
  if (line.empty()) {
    SseEvent event = std::exchange(event_, {});
    if (event.data.empty()) return;
    event.data.pop_back();
    events.push_back(std::move(event));
    return;
  }
  const auto colon = line.find(':');
  const std::string field = line.substr(0, colon);
  const std::string value = colon == std::string::npos ? "" : line.substr(colon + (line[colon + 1] == ' ' ? 2 : 1));
  if (field == "event") event_.name = value;
  if (field == "data") event_.data += value + "\n";
}

}  // namespace lineup::detail
