#include "machine/providers/override.hpp"

#include "machine/documents/watched_file.hpp"
#include "machine/providers/machine_override.hpp"
#include "platform/log.hpp"

namespace plimsoll::machine {
namespace {

class OverrideProvider final : public Provider {
 public:
  explicit OverrideProvider(const std::string& path)
      : file_(path, [this, path](const DocumentNode& node) {
          wanted_ = read_machine_override(node);
          if (node.is_null()) platform::log_warning(path + " is empty, and overrides nothing");
        }) {}

  void describe(MachineInfo& machine, Problems& problems) override {
    apply_override(wanted_, machine);
    if (file_.error()) problems.push_back({file_.path(), *file_.error()});
  }

  bool has_news() override { return file_.poll(); }
  bool sets_limits() const override { return true; }

 private:
  MachineOverride wanted_;  // ahead of file_, whose constructor sets it
  WatchedFile file_;
};

}  // namespace

std::unique_ptr<Provider> make_override_provider(const std::string& path) {
  return std::make_unique<OverrideProvider>(path);
}

}  // namespace plimsoll::machine
