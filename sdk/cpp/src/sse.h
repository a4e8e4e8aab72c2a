#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lineup::detail {

struct SseEvent {
  std::string name;
  std::string data;
};

// SseParser reads server-sent events from bytes that may be split anywhere.
class SseParser {
 public:
  // feed returns the events that the bytes complete.
  std::vector<SseEvent> feed(std::string_view bytes);
  // held is the size of the event that is not yet whole.
  std::size_t held() const { return line_.size() + event_.data.size(); }

 private:
  void endLine(std::vector<SseEvent>& events);

  std::string line_;
  SseEvent event_;
  bool after_return_ = false;
};

}  // namespace lineup::detail
