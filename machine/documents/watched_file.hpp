#pragma once

#include <functional>
#include <optional>
#include <string>

#include "machine/documents/document.hpp"
#include "platform/files.hpp"

namespace plimsoll::machine {

// Hands a document to `accept` at once, and again whenever its content changes: by an edit, a
// rename or a swapped link. `accept` refuses one by throwing DocumentError. For one thread at a
// time.
class WatchedFile {
 public:
  using Accept = std::function<void(const DocumentNode&)>;

  // Throws DocumentError if the file is missing or bad.
  WatchedFile(std::string path, Accept accept);

  // Costs one stat while nothing changes. True if a document was accepted or error() changed.
  // A new error is logged.
  bool poll();

  const std::string& path() const { return path_; }

  // Why the file as it now stands was refused. The last accepted document still holds.
  const std::optional<std::string>& error() const { return error_; }

 private:
  bool reload();

  std::string path_;
  Accept accept_;
  std::optional<platform::FileStatus> status_;
  std::optional<std::size_t> content_hash_;
  std::optional<std::string> error_;
  bool settled_ = false;
  bool is_pipe_ = false;
};

}  // namespace plimsoll::machine
