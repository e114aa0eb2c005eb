#pragma once

#include <map>
#include <string>
#include <string_view>

namespace plimsoll::tests {

// The lines of a Prometheus answer, by their name and labels exactly as written.
class Exposition {
 public:
  // Fails the test if a series or a heading repeats, or if a series is not under its heading.
  explicit Exposition(std::string_view body);

  // These two are "absent" where there is none.
  std::string value(const std::string& series) const;
  std::string timestamp(const std::string& series) const;

  // How many series have `text` in their name or labels.
  int count(std::string_view text) const;

 private:
  struct Line {
    std::string value = "absent";
    std::string timestamp = "absent";
  };

  Line line(const std::string& series) const;

  std::map<std::string, Line> lines_;
};

}  // namespace plimsoll::tests
