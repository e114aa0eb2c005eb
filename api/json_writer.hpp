#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "platform/clock.hpp"

namespace plimsoll::api {

inline constexpr std::size_t longest_integer = 20;

// Returns the end of the digits, for which `out` must have room.
template <std::integral Integer>
char* put_integer(char* out, Integer number) {
  if (static_cast<std::make_unsigned_t<Integer>>(number) >= 10) {
    return std::to_chars(out, out + longest_integer, number).ptr;
  }
  *out = static_cast<char>('0' + number);
  return out + 1;
}

// Appends JSON to a string, with no tree in between. It keeps no state but the string: a comma is
// written wherever the last character calls for one. So a producer that starts a piece in the
// middle of a list writes that one comma itself.
class JsonWriter {
 public:
  explicit JsonWriter(std::string& out) : out_(out) {}

  JsonWriter& begin_object() { return raw("{"); }
  JsonWriter& begin_array() { return raw("["); }
  JsonWriter& end_object() { return close('}'); }
  JsonWriter& end_array() { return close(']'); }
  JsonWriter& begin_object(std::string_view name) { return key(name).begin_object(); }
  JsonWriter& begin_array(std::string_view name) { return key(name).begin_array(); }

  // A name from our own source, which needs no escaping.
  JsonWriter& key(std::string_view name) {
    separate();
    out_ += '"';
    out_ += name;
    out_ += "\":";
    return *this;
  }

  // A name from anywhere else.
  JsonWriter& escaped_key(std::string_view name) { return value(name).close(':'); }

  // Bytes that are not valid UTF-8 become U+FFFD.
  JsonWriter& value(std::string_view text);
  JsonWriter& value(platform::WallTime time);
  JsonWriter& value(double number);
  JsonWriter& null() { return raw("null"); }

  template <std::integral Integer>
  JsonWriter& value(Integer number) {
    if constexpr (std::same_as<Integer, bool>) {
      return raw(number ? "true" : "false");
    } else {
      std::array<char, longest_integer> digits;
      return raw({digits.data(), put_integer(digits.data(), number)});
    }
  }

  template <class T>
  JsonWriter& field(std::string_view name, const T& content) {
    return key(name).value(content);
  }

  // Writes nothing for an unknown value.
  template <class T>
  JsonWriter& field(std::string_view name, const std::optional<T>& content) {
    return content ? field(name, *content) : *this;
  }

  template <class Range>
  JsonWriter& array_field(std::string_view name, const Range& items) {
    begin_array(name);
    for (const auto& item : items) value(item);
    return end_array();
  }

  // Text that is JSON already.
  JsonWriter& raw(std::string_view json) {
    separate();
    out_ += json;
    return *this;
  }

 private:
  void separate() {
    if (out_.empty()) return;
    const char last = out_.back();
    if (last != ':' && last != '{' && last != '[' && last != ',' && last != '\n') out_ += ',';
  }

  JsonWriter& close(char mark) {
    out_ += mark;
    return *this;
  }

  std::string& out_;
};

}  // namespace plimsoll::api
