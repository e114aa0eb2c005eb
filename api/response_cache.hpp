#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <unordered_map>

#include "api/http.hpp"

namespace plimsoll::api {

// The whole responses made from one view, so that clients share them until the next.
class ResponseCache {
 public:
  const Response* find(const Request& request, std::uint64_t generation);
  void store(const Request& request, const Response& response);

 private:
  std::uint64_t generation_ = 0;
  std::size_t bytes_ = 0;
  std::array<std::unordered_map<std::string, Response>, 2> by_target_;  // by accepts_gzip
};

}  // namespace plimsoll::api
