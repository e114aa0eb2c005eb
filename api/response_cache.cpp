#include "api/response_cache.hpp"

namespace plimsoll::api {
namespace {

// Clients choose the targets, so the cache must not grow with them.
constexpr std::size_t byte_limit = std::size_t{2} << 20;
constexpr std::size_t bytes_per_entry = 512;

bool is_shareable(const Request& request) {
  return std::string_view(request.method) == "GET" && request.body.empty();
}

}  // namespace

const Response* ResponseCache::find(const Request& request, std::uint64_t generation) {
  if (generation != generation_) {
    generation_ = generation;
    bytes_ = 0;
    for (auto& responses : by_target_) responses.clear();
  }
  if (!is_shareable(request)) return nullptr;
  const auto& responses = by_target_[request.accepts_gzip];
  const auto found = responses.find(request.target);
  return found == responses.end() ? nullptr : &found->second;
}

void ResponseCache::store(const Request& request, const Response& response) {
  if (!is_shareable(request) || !response.text || response.rest) return;
  const std::size_t size = bytes_per_entry + request.target.size() + response.text->capacity();
  if (bytes_ + size > byte_limit) return;
  bytes_ += size;
  by_target_[request.accepts_gzip].emplace(request.target, response);
}

}  // namespace plimsoll::api
