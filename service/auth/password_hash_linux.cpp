#include <apr_md5.h>

#include <array>

#include "service/auth/password_hash.hpp"

namespace plimsoll::service {

std::span<const std::string_view> hash_prefixes() {
  static constexpr auto prefixes =
      std::to_array<std::string_view>({"$2y$", "$2a$", "$2b$", "$apr1$", "{SHA}", "$5$", "$6$"});
  return prefixes;
}

bool password_matches(const std::string& password, const std::string& hash) {
  // APR would stop at a NUL.
  if (password.find('\0') != std::string::npos) return false;
  return apr_password_validate(password.c_str(), hash.c_str()) == APR_SUCCESS;
}

}  // namespace plimsoll::service
