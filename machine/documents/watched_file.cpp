#include "machine/documents/watched_file.hpp"

#include <fmt/format.h>

#include <utility>

#include "machine/documents/source_text.hpp"
#include "platform/log.hpp"

namespace plimsoll::machine {
namespace {

std::optional<platform::FileStatus> status_of(const std::string& path) {
  const auto status = platform::file_status(path);
  return status ? std::optional(*status) : std::nullopt;
}

std::size_t hash_of(const std::string& text) { return std::hash<std::string>{}(text); }

}  // namespace

WatchedFile::WatchedFile(std::string path, Accept accept)
    : path_(std::move(path)), accept_(std::move(accept)), status_(status_of(path_)) {
  const std::string text = read_document_text(path_);
  accept_(DocumentNode::parse(text, path_));
  content_hash_ = hash_of(text);
  // Such as <(command): it has content but no size, and can be read only once.
  const auto status = status_of(path_);
  is_pipe_ = status && status->size == 0 && !text.empty();
}

bool WatchedFile::poll() {
  if (is_pipe_) return false;
  const auto status = status_of(path_);
  const bool unchanged = status == status_;
  // Two edits can share a timestamp, so a file is read once more after it has stopped changing.
  // One that could not be read is tried again, as a chmod leaves its status the same.
  if (unchanged && settled_ && content_hash_) return false;
  status_ = status;
  settled_ = unchanged;
  try {
    return reload();
  } catch (const DocumentError& refusal) {
    if (error_ == refusal.what()) return false;
    error_ = refusal.what();
    platform::log_warning(fmt::format("{} (keeping the last good values)", *error_));
    return true;
  }
}

bool WatchedFile::reload() {
  const auto previous_hash = std::exchange(content_hash_, std::nullopt);
  const std::string text = read_document_text(path_);
  // Saving in place empties the file first.
  content_hash_ = text.empty() && !settled_ ? previous_hash : hash_of(text);
  if (content_hash_ == previous_hash) return false;
  accept_(DocumentNode::parse(text, path_));
  error_.reset();
  platform::log_info(fmt::format("reloaded {}", path_));
  return true;
}

}  // namespace plimsoll::machine
