#pragma once

#include <functional>
#include <string_view>

#include "api/cadvisor/selection.hpp"
#include "api/http.hpp"
#include "api/json_writer.hpp"
#include "api/look_ahead.hpp"

// JSON that grows with the node, made a piece at a time.
namespace plimsoll::api::cadvisor {

struct Brackets {
  std::string_view open;
  std::string_view close;
};

inline constexpr Brackets as_array{"[", "]"};
inline constexpr Brackets as_object{"{", "}"};
inline constexpr Brackets as_single_item{};

// Appends some of an item, and is called again for that item until it returns Flow::done.
using PartWriter = std::function<Flow(std::string& out, std::size_t index)>;
Response listing_in_parts(Brackets brackets, std::size_t count, PartWriter write_part);

// Calls write(json, item) for each item.
template <class Items, class Write>
Response listing(Brackets brackets, Items items, Write write) {
  const std::size_t count = items.size();
  return listing_in_parts(
      brackets, count,
      [items = std::move(items), write = std::move(write)](std::string& out, std::size_t index) {
        if constexpr (std::same_as<Items, Selection>) look_ahead(items, index);
        JsonWriter json(out);
        write(json, items[index]);
        return Flow::done;
      });
}

}  // namespace plimsoll::api::cadvisor
