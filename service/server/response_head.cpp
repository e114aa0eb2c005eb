#include "service/server/response_head.hpp"

#include <boost/beast/http/status.hpp>
#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>

namespace plimsoll::service {
namespace {

std::string_view date_field() {
  thread_local std::time_t rendered_at = 0;
  // Not a string: MinGW frees a thread's variables before it runs their destructors.
  thread_local auto field = std::to_array("Date: Thu, 01 Jan 1970 00:00:00 GMT\r\n");
  const std::time_t now = std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
  if (std::exchange(rendered_at, now) != now) {
    fmt::format_to_n(field.data(), field.size() - 1, "Date: {:%a, %d %b %Y %H:%M:%S} GMT\r\n",
                     fmt::gmtime(now));
  }
  return {field.data(), field.size() - 1};
}

void append_number(std::string& out, std::size_t number) {
  const fmt::format_int digits(number);
  out.append(digits.data(), digits.size());
}

// A value may repeat what a user wrote, which must not be able to begin another field.
void append_field(std::string& out, std::string_view name, std::string_view value) {
  const auto start = static_cast<std::ptrdiff_t>(out.size());
  out.append(name).append(": ").append(value);
  std::replace_if(out.begin() + start, out.end(), [](unsigned char c) { return c < ' '; }, ' ');
  out.append("\r\n");
}

}  // namespace

void append_head(std::string& out, const api::Response& response, const Delivery& delivery) {
  namespace http = boost::beast::http;
  using namespace std::string_view_literals;
  out.append(delivery.is_http_1_0 ? "HTTP/1.0 "sv : "HTTP/1.1 "sv);
  append_number(out, response.status);
  out.append(" "sv).append(http::obsolete_reason(static_cast<http::status>(response.status)));
  out.append("\r\n"sv).append(date_field());
  if (!response.content_type.empty())
    out.append("Content-Type: "sv).append(response.content_type).append("\r\n"sv);
  for (const auto& [name, value] : response.headers) append_field(out, name, value);

  if (delivery.framing == Framing::chunks) {
    out.append("Transfer-Encoding: chunked\r\n"sv);
  } else if (delivery.framing == Framing::length && allows_body(response.status)) {
    append_number(out.append("Content-Length: "sv), delivery.length);
    out.append("\r\n"sv);
  }
  if (!delivery.keep_alive) {
    out.append("Connection: close\r\n"sv);
  } else if (delivery.is_http_1_0) {
    out.append("Connection: keep-alive\r\n"sv);
  }
  out.append("\r\n"sv);
}

}  // namespace plimsoll::service
