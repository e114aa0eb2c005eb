#pragma once

#include "api/router.hpp"
#include "machine/scenario/stage.hpp"

namespace plimsoll::api {

// Adds the routes under /control/, and has every other request logged and spoiled by the faults.
// The stage and the node must outlive the router.
void install_control(Router& router, machine::Stage& stage, machine::Node& node);

}  // namespace plimsoll::api
