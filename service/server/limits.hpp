#pragma once

#include <chrono>
#include <cstddef>

// docs/security.md states these.
namespace plimsoll::service::limits {

inline constexpr std::size_t header_bytes = std::size_t{32} << 10;  // with the request line
inline constexpr std::size_t body_bytes = std::size_t{1} << 20;
inline constexpr std::size_t batch_bytes = std::size_t{64} << 10;
inline constexpr std::size_t linger_bytes = std::size_t{16} << 20;  // discarded after a refusal

// A request that is larger than this counts as a transfer while it arrives.
inline constexpr std::size_t small_request_bytes = std::size_t{4} << 10;

inline constexpr std::size_t connections = 10'000;
inline constexpr std::size_t tls_connections = 2'000;  // each holds four times the memory
inline constexpr std::size_t transfers = 128;
inline constexpr std::size_t event_streams = 1024;
inline constexpr std::size_t handshakes = 256;

// A transfer or a handshake that has not moved for this long gives way to a new one.
inline constexpr std::chrono::seconds stall{1};

// How often a quiet event stream, or a handshake that waits for its turn, tries again.
inline constexpr std::chrono::milliseconds poll_interval{100};

}  // namespace plimsoll::service::limits
