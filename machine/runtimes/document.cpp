#include "machine/runtimes/document.hpp"

#include <boost/json/parse.hpp>
#include <boost/json/value.hpp>

#include <stdexcept>

namespace plimsoll::machine {

namespace json = boost::json;

struct Document::Value {
  json::value root;

  const json::value& at(std::string_view pointer) const {
    json::error_code error;
    const json::value* found = root.find_pointer(pointer, error);
    return found ? *found : null;
  }

  json::value null;
};

Document::Document(std::string_view text) {
  json::parse_options options;
  options.allow_invalid_utf8 = true;
  json::error_code error;
  value_ = std::make_shared<Value>(Value{json::parse(text, error, {}, options)});
  if (error) throw std::runtime_error("malformed JSON: " + error.message());
}

std::string Document::text(std::string_view pointer) const {
  const json::string* found = value_->at(pointer).if_string();
  return found ? std::string(*found) : std::string();
}

std::optional<std::int64_t> Document::integer(std::string_view pointer) const {
  const std::int64_t* found = value_->at(pointer).if_int64();
  return found ? std::optional(*found) : std::nullopt;
}

bool Document::is_true(std::string_view pointer) const { return value_->at(pointer) == true; }

std::size_t Document::length(std::string_view pointer) const {
  const json::array* found = value_->at(pointer).if_array();
  return found ? found->size() : 0;
}

std::vector<std::string> Document::texts(std::string_view pointer) const {
  std::vector<std::string> result;
  if (const json::array* found = value_->at(pointer).if_array()) {
    for (const json::value& item : *found) {
      if (item.is_string()) result.emplace_back(item.get_string());
    }
  }
  return result;
}

std::map<std::string, std::string> Document::text_map(std::string_view pointer) const {
  std::map<std::string, std::string> result;
  if (const json::object* found = value_->at(pointer).if_object()) {
    for (const auto& member : *found) {
      if (member.value().is_string()) result.emplace(member.key(), member.value().get_string());
    }
  }
  return result;
}

}  // namespace plimsoll::machine
