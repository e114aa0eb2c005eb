// Linked into the fully static program alone. Its C library has two ways of finding a host built
// in. It would load any other that nsswitch.conf names, and crashes on those of another release.
#include <nss.h>

namespace {

[[gnu::constructor]] void use_built_in_lookups() { __nss_configure_lookup("hosts", "files dns"); }

}  // namespace
