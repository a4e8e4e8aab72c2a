#include "request.h"

#include <random>

#include "codec.h"

namespace lineup::detail {
namespace {

// Dots are escaped too, so that no id reads as a step up the path.
std::string percentEncode(const std::string& text) {
  std::string encoded;
  const bool only_dots = text.find_first_not_of('.') == std::string::npos;
  for (const char c : text) {
    if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '-' || c == '_' || (c == '.' && !only_dots)) {
      encoded += c;
    } else {
      const auto byte = static_cast<unsigned char>(c);
      encoded += {'%', "0123456789ABCDEF"[byte / 16], "0123456789ABCDEF"[byte % 16]};
    }
  }
  return encoded;
}

void addQuery(std::string& query, const std::string& key, const Value& value) {
  if (value.kind() == Value::Kind::List) {
    for (const Value& item : value.items()) addQuery(query, key, item);
    return;
  }
  query += (query.empty() ? "?" : "&") + key + "=" + percentEncode(value.kind() == Value::Kind::String ? value.text() : *value.json());
}

Error invalid(const std::string& field, const char* fault) {
  return {Code::InvalidArgument, reason::InvalidField, field + ": " + fault, {{"field", field}}};
}

}  // namespace

std::uint64_t randomBelow(std::uint64_t bound) {
  std::random_device source;
  return std::uniform_int_distribution<std::uint64_t>(0, bound - 1)(source);
}

Request withRequestId(Request request) {
  if (request.fields["request_id"].text().empty()) {
    request.fields.set("request_id", std::to_string(randomBelow(UINT64_MAX)) + "-" + std::to_string(randomBelow(UINT64_MAX)));
  }
  return request;
}

Result<HttpRequest> toHttp(const std::string& base_url, const Request& request) {
  if (base_url.rfind("http://", 0) != 0 && base_url.rfind("https://", 0) != 0) return invalid("url", "must begin with https:// or http://");
  if (auto written = request.fields.json(); !written) return written.error();

  std::string path = request.route, query;
  Value body = Value::object();
  const bool has_body = request.method == "POST" || request.method == "PUT";
  for (const std::string& key : request.fields.keys()) {
    const Value& field = request.fields[key];
    if (const auto at = path.find("{" + key + "}"); at != std::string::npos) {
      path.replace(at, key.size() + 2, percentEncode(field.text()));
    } else if (has_body) {
      body.set(key, field);
    } else {
      addQuery(query, key, field);
    }
  }
  if (const auto at = path.find('{'); at != std::string::npos) return invalid(path.substr(at + 1, path.find('}') - at - 1), "is required");

  HttpRequest http{request.method, base_url.substr(0, base_url.find_last_not_of('/') + 1) + path + query};
  if (has_body) {
    http.headers.emplace_back("Content-Type", "application/json");
    http.body = *body.json();
  }
  return http;
}

Error errorOf(int status, const std::string& body) {
  const Value said = Value::parse(body).value_or(Value());
  const auto code = decode<std::int32_t>(said["code"]);
  if (code >= 1 && code <= static_cast<int>(Code::Unauthenticated) && said["reason"].kind() == Value::Kind::String) {
    return {static_cast<Code>(code), said["reason"].text(), said["message"].text(), decode<std::map<std::string, std::string>>(said["metadata"])};
  }
  const bool passing = status == 200 || status == 408 || status == 429 || (status >= 500 && status != 501);
  return {passing ? Code::Unavailable : Code::Unknown, reason::UnexpectedReply,
          "the reply, with HTTP status " + std::to_string(status) + ", is not Lineup's", {{"status", std::to_string(status)}}};
}

bool isPassing(const Error& error) {
  if (error.reason == reason::ExplanationTooSlow) return false;
  // Streams whose links have died count against the limit until Lineup notices.
  for (const char* passing : {reason::RateLimited, reason::Overloaded, reason::PartyChanged, reason::SigningKeysUnavailable, reason::TooManyStreams}) {
    if (error.reason == passing) return true;
  }
  return isOutage(error);
}

bool isOutage(const Error& error) { return error.code == Code::Unavailable || error.code == Code::Internal || error.code == Code::DeadlineExceeded; }

}  // namespace lineup::detail
