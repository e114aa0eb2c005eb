#include "platform/text.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/nowide/utf/utf.hpp>

#include <cmath>

namespace plimsoll::platform {

std::optional<double> parse_decimal(std::string_view text) {
  text = trim(text);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(value)) {
    return std::nullopt;
  }
  return value;
}

std::optional<bool> parse_boolean(std::string_view text) {
  for (const std::string_view yes : {"1", "t", "T", "true", "TRUE", "True"}) {
    if (text == yes) return true;
  }
  for (const std::string_view no : {"0", "f", "F", "false", "FALSE", "False"}) {
    if (text == no) return false;
  }
  return std::nullopt;
}

std::vector<std::string> split_list(std::string_view text, char separator) {
  std::vector<std::string> items;
  while (!text.empty()) {
    const std::string_view item = trim(take_until(text, separator));
    if (!item.empty()) items.emplace_back(item);
  }
  return items;
}

std::string lower_case(std::string_view text) {
  return boost::to_lower_copy(std::string(text), std::locale::classic());
}

std::string valid_utf8(std::string_view text) {
  namespace utf = boost::nowide::utf;
  std::string valid;
  valid.reserve(text.size());
  while (!text.empty()) {
    auto end = text.begin();
    const bool decoded = utf::is_valid_codepoint(utf::utf_traits<char>::decode(end, text.end()));
    const auto length = decoded ? static_cast<std::size_t>(end - text.begin()) : 1;
    valid += decoded ? text.substr(0, length) : "\xEF\xBF\xBD";
    text.remove_prefix(length);
  }
  return valid;
}

}  // namespace plimsoll::platform
