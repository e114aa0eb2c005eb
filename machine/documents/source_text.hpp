#pragma once

#include <string>
#include <string_view>

// Text on its way into libyaml, or out into an error. Nothing outside this folder needs it.
namespace plimsoll::machine {

// Throws DocumentError if the file is unreadable or too large.
std::string read_document_text(const std::string& path);
[[noreturn]] void fail_as_too_large(std::string_view source);

// JSON escapes a character above U+FFFF as two halves, which YAML forbids. Other text is unchanged.
std::string join_surrogate_escapes(std::string_view text);

inline constexpr std::string_view no_break_space = "\xc2\xa0";

// The likely cause of a syntax error on `line`, where libyaml's words would not tell it, or empty.
// It never quotes the line, which may hold a secret.
std::string_view likely_slip(std::string_view text, std::size_t line);

// `path` is a key with those above it, such as "topology[0].cores". It is empty for the root.
[[noreturn]] void fail_at(std::string_view source, std::size_t line, std::string_view path,
                          std::string_view problem);
std::string path_below(std::string_view path, std::string_view key);

// A user's text as an error shows it: on one line, and cut short if it is long.
std::string excerpt(std::string_view text);

}  // namespace plimsoll::machine
