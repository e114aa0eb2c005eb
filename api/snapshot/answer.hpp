#pragma once

#include <boost/json/value.hpp>

#include <optional>
#include <string>

#include "api/snapshot/snapshot.hpp"
#include "platform/clock.hpp"

// Reads what another server answered. A value that is missing or of the wrong type is empty.
namespace plimsoll::api::answer {

namespace json = boost::json;

// Throws std::runtime_error.
json::object fetch_object(const Get& get, const std::string& target);

// Null on failure, for what a snapshot can do without.
json::value try_fetch(const Get& get, const std::string& target);

// Each takes a JSON pointer, such as "/cpu/usage/total".
const json::value& value_at(const json::value& root, std::string_view pointer);
const json::array& list_at(const json::value& root, std::string_view pointer);
std::string text_at(const json::value& root, std::string_view pointer);
std::optional<std::uint64_t> number_at(const json::value& root, std::string_view pointer);
std::optional<platform::WallTime> time_at(const json::value& root, std::string_view pointer);

}  // namespace plimsoll::api::answer
