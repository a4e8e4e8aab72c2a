#pragma once

#include "lineup/messages.h"
#include "loop.h"

namespace lineup::detail {

using Latencies = std::map<std::string, double>;

// measure pings the regions all at once, and gives the lowest time of each that answers.
void measure(const std::shared_ptr<Loop>& loop, const std::vector<Region>& regions, Callback<Latencies> done);

}  // namespace lineup::detail
