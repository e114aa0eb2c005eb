#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

// What DocumentNode is made of. Nothing outside this folder needs it.
namespace plimsoll::machine {

struct DocumentValue {
  enum class Kind { null, scalar, list, map };

  Kind kind = Kind::null;
  std::size_t line = 1;
  std::string text;
  // A map's keys and values take turns. An alias points at its anchor's value, and copies nothing.
  std::vector<const DocumentValue*> children;
};

// The values of a document, the root first. Throws DocumentError.
std::deque<DocumentValue> parse_value_tree(std::string_view text, std::string_view source);

// Throws DocumentError if the file is unreadable or too large.
std::string read_document_text(const std::string& path);

// `path` is a key with those above it, such as "topology[0].cores". It is empty for the root.
[[noreturn]] void fail_at(std::string_view source, std::size_t line, std::string_view path,
                          std::string_view problem);
std::string path_below(std::string_view path, std::string_view key);

// A user's text as an error shows it: on one line, and cut short if it is long.
std::string excerpt(std::string_view text);

std::string lower_case(std::string_view text);

}  // namespace plimsoll::machine
