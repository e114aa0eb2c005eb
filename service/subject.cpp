#include "service/subject.hpp"

namespace plimsoll::service {

machine::KubeletSettings kubelet_settings(const Options& options, const machine::Machine& machine) {
  return machine::load_kubelet_settings(options.kubelet,
                                        machine.info.os.value_or(machine::Host::os));
}

}  // namespace plimsoll::service
