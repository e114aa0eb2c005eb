#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "tests/support/temporary_root.hpp"

// An input is a line "== NAME" that names a parser, and then the text for it. A file in seeds/ is
// a series of inputs.
namespace plimsoll::fuzz {

using Parser = std::function<void(std::string_view text)>;
using Parsers = std::map<std::string, Parser, std::less<>>;

// Each program defines this. An exception that leaves a parser is a finding.
Parsers parsers();

inline constexpr std::string_view name_mark = "== ";

// A finding unless `holds`.
void require(bool holds, std::string_view property, std::string_view evidence = {});

// `parser`, for which an `Error` is the proper way to refuse a text.
template <class Error>
Parser may_throw(Parser parser) {
  return [parser = std::move(parser)](std::string_view text) {
    try {
      parser(text);
    } catch (const Error& error) {
      require(*error.what() != '\0', "a refusal says why");
    }
  };
}

// The only folder that a program writes to.
const tests::TemporaryRoot& scratch();

// The path of a file that holds `text` until the next call.
std::string file_with(std::string_view text);

}  // namespace plimsoll::fuzz
