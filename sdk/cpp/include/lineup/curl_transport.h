#pragma once

#include <memory>
#include <string>

#include "lineup/transport.h"

namespace lineup {

/// Returns a transport over libcurl and the system's UDP sockets. It is in the target Lineup::curl.
/// Clients on one thread may share it. ca_file has the PEM certificates to trust in place of the system's.
std::shared_ptr<Transport> makeCurlTransport(const std::string& ca_file = "");

}  // namespace lineup
