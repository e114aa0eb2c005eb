#include "service/auth/reloaded.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "platform/files.hpp"
#include "platform/log.hpp"

namespace plimsoll::service {

std::string read_credential_file(const std::string& path) {
  constexpr std::size_t size_limit = std::size_t{4} << 20;
  auto text = platform::read_file(path, size_limit);
  if (!text) {
    throw std::runtime_error(fmt::format("cannot read {}: {}", path, text.error().message()));
  }
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text->starts_with(byte_order_mark)) text->erase(0, byte_order_mark.size());
  return std::move(*text);
}

FileFollower::FileFollower(std::vector<std::string> paths,
                           std::function<void(const Contents&)> accept,
                           std::function<std::string_view()> on_fault)
    : paths_(std::move(paths)), accept_(std::move(accept)), on_fault_(std::move(on_fault)) {
  load();
  ticker_.emplace(std::chrono::seconds(1), [this] { poll(); });
}

// Contents are compared, since a file's times miss a change of its mode or a quick second edit.
bool FileFollower::load() {
  Contents contents;
  for (const std::string& path : paths_) contents.push_back(read_credential_file(path));
  if (contents == accepted_) return false;
  try {
    accept_(contents);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("{}: {}", fmt::join(paths_, " and "), error.what()));
  }
  accepted_ = std::move(contents);
  return true;
}

void FileFollower::poll() {
  try {
    if (load()) platform::log_info(fmt::format("reloaded {}", fmt::join(paths_, " and ")));
  } catch (const std::runtime_error& error) {
    accepted_.reset();
    platform::log_warning_once(fmt::format("{}; {}", error.what(), on_fault_()));
  }
}

}  // namespace plimsoll::service
