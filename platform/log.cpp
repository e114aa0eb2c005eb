#include "platform/log.hpp"

#include <fmt/format.h>

#include <atomic>
#include <cstdio>
#include <map>
#include <mutex>

#include "platform/log_sink.hpp"
#include "platform/text.hpp"
#include "platform/time_text.hpp"

namespace plimsoll::platform {
namespace {

constexpr std::chrono::hours quiet_period(1);
constexpr std::size_t most_remembered = 1024;

std::atomic<LogSink> log_sink;

void write_line(std::FILE* stream, Severity severity, std::string heading,
                std::string_view message) {
  if (const LogSink sink = log_sink) {
    sink(severity, printable(message));
    return;
  }
  const std::string& line = heading.append(printable(message)).append("\n");
  std::fwrite(line.data(), 1, line.size(), stream);
  std::fflush(stream);
}

void write_entry(Severity severity, std::string_view level, std::string_view message) {
  const auto now = std::chrono::floor<std::chrono::seconds>(SystemClock().now().wall);
  write_line(stderr, severity, fmt::format("{} {} ", format_time(now), level), message);
}

bool is_news(std::string_view message) {
  static std::mutex mutex;
  static std::map<std::size_t, SteadyTime> logged_at;
  const SteadyTime now = SystemClock().now().steady;
  const std::scoped_lock lock(mutex);
  std::erase_if(logged_at, [&](const auto& entry) { return now - entry.second > quiet_period; });
  // A flood of distinct faults is cut off, so it can fill neither memory nor the disk.
  return logged_at.size() < most_remembered &&
         logged_at.emplace(std::hash<std::string_view>{}(message), now).second;
}

}  // namespace

void redirect_log(LogSink sink) { log_sink = sink; }

void announce(std::string_view message) { write_line(stdout, Severity::info, "", message); }

void report_failure(std::string_view message) {
  write_line(stderr, Severity::error, "plimsoll: ", message);
}

void log_info(std::string_view message) { write_entry(Severity::info, "info", message); }

void log_warning(std::string_view message) { write_entry(Severity::warning, "warning", message); }

void log_warning_once(std::string_view message) {
  if (is_news(message)) log_warning(message);
}

std::string printable(std::string_view text) {
  std::string line;
  for (const char c : valid_utf8(text)) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x20 || byte == 0x7f) {
      line += fmt::format("\\x{:02x}", byte);
    } else {
      line += c;
    }
  }
  return line;
}

}  // namespace plimsoll::platform
