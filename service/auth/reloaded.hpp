#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "platform/published.hpp"
#include "platform/ticker.hpp"

namespace plimsoll::service {

// Without a byte order mark. Throws std::runtime_error with the path and the OS's error.
std::string read_credential_file(const std::string& path);

// Hands the contents of some files to `accept` at once, and then, from a thread of its own, within
// a second of each change. The first time, a fault is thrown. Later ones are logged, after a call
// to `on_fault`, which returns what follows from the fault.
class FileFollower {
 public:
  using Contents = std::vector<std::string>;

  FileFollower(std::vector<std::string> paths, std::function<void(const Contents&)> accept,
               std::function<std::string_view()> on_fault);

 private:
  bool load();
  void poll();

  std::vector<std::string> paths_;
  std::function<void(const Contents&)> accept_;
  std::function<std::string_view()> on_fault_;
  std::optional<Contents> accepted_;
  std::optional<platform::Ticker> ticker_;
};

enum class OnFault { keep_last, admit_no_one };

// A value that is made from files, and made anew when they change.
template <class T>
class Reloaded {
 public:
  using Parse = std::function<T(const FileFollower::Contents&)>;

  Reloaded(std::vector<std::string> paths, OnFault on_fault, Parse parse)
      : follower_(
            std::move(paths),
            [this, parse = std::move(parse)](const auto& contents) { set(parse(contents)); },
            [this, on_fault] {
              if (on_fault == OnFault::keep_last) return "the last good version stays in use";
              set(T());
              return "it admits no one until it is mended";
            }) {}

  std::shared_ptr<const T> get() const { return value_.load(); }

 private:
  void set(T value) { value_.store(std::make_shared<const T>(std::move(value))); }

  platform::Published<T> value_;
  FileFollower follower_;
};

}  // namespace plimsoll::service
