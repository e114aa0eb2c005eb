#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "api/decimal.hpp"
#include "platform/clock.hpp"

// Prometheus' text format, version 0.0.4.
namespace plimsoll::api {

enum class MetricType { counter, gauge };

struct Heading {
  std::string_view name;
  MetricType type = MetricType::gauge;
  std::string_view help;
};

struct Label {
  std::string_view name;   // already valid
  std::string_view value;  // any bytes
};

using Labels = std::initializer_list<Label>;

// Adds to a comma-separated list of labels. Bytes that are not valid UTF-8 become U+FFFD.
void append_label(std::string& list, Label label);
std::string label_list(Labels labels);

// What follows the value on a line that has a timestamp.
std::string timestamp_text(platform::WallTime time);

// Unknown for a time that is not after 1970, which is how runtimes say that they do not know.
std::optional<std::uint64_t> since_epoch(std::optional<platform::WallTime> time,
                                         platform::Duration unit);

// Writes the lines of one subject in one family. The heading goes before the family's first line,
// so a family with no known value is left out whole.
class Series {
 public:
  Series(std::string& out, const Heading& heading, bool& headed, std::string_view labels,
         std::string_view timestamp)
      : out_(out), heading_(heading), headed_(headed), labels_(labels), timestamp_(timestamp) {}

  // An unknown value makes no line.
  void add(std::optional<std::uint64_t> value, Labels more = {}) { add(value, Scale::one, more); }
  void add(std::optional<std::uint64_t> value, Scale scale, Labels more = {}) {
    if (value) write_line(false, *value, scale, more);
  }

  void add_signed(std::int64_t value, Labels more = {}) {
    const auto bits = static_cast<std::uint64_t>(value);
    write_line(value < 0, value < 0 ? ~bits + 1 : bits, Scale::one, more);
  }

 private:
  void write_line(bool negative, std::uint64_t magnitude, Scale scale, Labels more);

  std::string& out_;
  const Heading& heading_;
  bool& headed_;
  std::string_view labels_;
  std::string_view timestamp_;
};

}  // namespace plimsoll::api
