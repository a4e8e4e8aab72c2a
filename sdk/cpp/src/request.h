#pragma once

#include <cstdint>
#include <string>

#include "lineup/transport.h"
#include "lineup/value.h"

namespace lineup::detail {

// Request is a call's route, such as /v1/tickets/{id}, and the fields that are set.
struct Request {
  std::string method;
  std::string route;
  Value fields;
};

// withRequestId gives a request a random id if it has none, which makes it safe to send again.
Request withRequestId(Request request);

// toHttp puts each field in the path, the body or the query.
Result<HttpRequest> toHttp(const std::string& base_url, const Request& request);

// errorOf reads a refusal, which may be a proxy's. The status is 200 for one within a stream.
Error errorOf(int status, const std::string& body);

// isPassing says whether the same request may fare better later.
bool isPassing(const Error& error);

// isOutage says whether a request that failed may have been carried out all the same.
bool isOutage(const Error& error);

// randomBelow returns a number from 0 up to the bound.
std::uint64_t randomBelow(std::uint64_t bound);

}  // namespace lineup::detail
