#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "machine/documents/document.hpp"

// Reads a map by a table, in which each key is written once.
namespace plimsoll::machine::fields {

struct Field {
  std::string_view key;
  std::function<void(const DocumentNode&)> read;
};

// Sets `target` to read(value) if the key is there.
template <class Target, class Read>
Field field(std::string_view key, Target& target, Read read) {
  return {key, [&target, read](const DocumentNode& node) { target = std::invoke(read, node); }};
}

// Refuses any other key.
inline void read_fields(const DocumentNode& node, const std::vector<Field>& fields) {
  std::vector<std::string_view> keys(fields.size());
  std::ranges::transform(fields, keys.begin(), &Field::key);
  node.allow_keys(keys);
  for (const Field& each : fields) {
    if (const auto value = node.find(each.key)) each.read(*value);
  }
}

template <class Read>
auto list_of(Read read, std::size_t most = document_value_limit) {
  return [read, most](const DocumentNode& node) {
    std::vector<decltype(read(node))> list;
    for (const DocumentNode& item : node.items()) list.push_back(read(item));
    if (list.size() > most) node.fail(fmt::format("past the limit of {} items", most));
    return list;
  };
}

// A map's entries by their `order`, since tools that write JSON move keys about.
template <class Read, class Order>
auto map_of(Read read, Order order) {
  return [read, order](const DocumentNode& node) {
    std::vector<decltype(read(node))> list;
    for (const DocumentNode& entry : node.entries()) list.push_back(read(entry));
    std::ranges::sort(list, {}, order);
    return list;
  };
}

// A list in which no two items have the same `id`, which is under `key`.
template <class Read, class Id>
auto distinct_list_of(Read read, std::string_view key, Id id, std::size_t most) {
  return [=](const DocumentNode& node) {
    std::set<std::decay_t<decltype(read(node).*id)>> seen;
    const auto read_new = [&](const DocumentNode& item) {
      auto value = read(item);
      if (!seen.insert(value.*id).second) item.at(key).fail("an earlier item has the same value");
      return value;
    };
    return list_of(read_new, most)(node);
  };
}

template <class Integer = std::uint64_t>
Integer number(const DocumentNode& node) {
  return node.integer<Integer>();
}

inline std::string text(const DocumentNode& node) { return node.text(); }

}  // namespace plimsoll::machine::fields
