#include "machine/providers/cloud.hpp"

namespace plimsoll::machine {
namespace {

constexpr std::string_view amazon = "Amazon EC2";

// Azure's vendor and product are those of any Hyper-V guest. This tag is Azure's alone.
constexpr std::string_view azure_asset_tag = "7783-7084-3265-9085-8269-3286-77";

}  // namespace

void identify_cloud(const DmiStrings& dmi, MachineInfo& machine) {
  if (dmi.system_vendor == amazon || dmi.bios_vendor == amazon) {
    machine.cloud_provider = "AWS";
    if (dmi.product_name.find('.') != std::string::npos) machine.instance_type = dmi.product_name;
    if (dmi.board_asset_tag.starts_with("i-")) machine.instance_id = dmi.board_asset_tag;
  } else if (dmi.product_version.ends_with(".amazon")) {
    machine.cloud_provider = "AWS";  // a Xen instance, whose firmware says no more
  } else if (dmi.product_name == "Google Compute Engine" || dmi.product_name == "Google") {
    machine.cloud_provider = "GCE";
  } else if (dmi.chassis_asset_tag == azure_asset_tag) {
    machine.cloud_provider = "Azure";
    if (!dmi.uuid.empty()) machine.instance_id = dmi.uuid;
  }
}

}  // namespace plimsoll::machine
