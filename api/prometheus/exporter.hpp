#pragma once

#include <functional>
#include <string>

#include "api/prometheus/settings.hpp"
#include "api/route.hpp"
#include "machine/capacity/kubelet_settings.hpp"

namespace plimsoll::api {

// Gives the labels of one of the view's containers, as a list made by append_label.
using Labeller = std::function<std::string(const machine::NodeView&, const machine::Container&)>;

// A route that serves every family whose group is on.
Route exporter_route(std::string path, const PrometheusSettings& settings,
                     const machine::KubeletSettings& kubelet, Labeller labeller);

// The `name` and `image` labels. Both are empty for a plain cgroup.
std::string_view display_name(const machine::Container& container);
std::string_view image_name(const machine::Container& container);

}  // namespace plimsoll::api
