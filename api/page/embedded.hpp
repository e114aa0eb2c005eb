#pragma once

#include <span>
#include <string_view>

namespace plimsoll::api {

struct EmbeddedFile {
  std::string_view name;  // without its folder
  std::string_view content;
};

// The page's assets and the API's description. CMake writes the definition.
std::span<const EmbeddedFile> embedded_files();

}  // namespace plimsoll::api
