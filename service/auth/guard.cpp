#include "service/auth/guard.hpp"

#include <boost/beast/core/string.hpp>

#include <optional>

#include "platform/text.hpp"
#include "service/auth/client_authorities.hpp"
#include "service/auth/credential_files.hpp"
#include "service/auth/kubernetes_review.hpp"

namespace plimsoll::service {
namespace {

std::string in_quotes(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') result += '\\';
    result += c;
  }
  return result + '"';
}

}  // namespace

struct Guard::Ways {
  std::optional<KubernetesReview> kubernetes;
  std::optional<ClientAuthorities> authorities;
  std::optional<TokenFile> tokens;
  std::optional<PasswordFile> passwords;
};

Guard::Guard(const AuthSettings& settings, const std::string& node_name)
    : ways_(std::make_unique<Ways>()), quoted_realm_(in_quotes(settings.realm)) {
  if (settings.kubernetes) ways_->kubernetes.emplace(settings.kubeconfig, node_name);
  if (!settings.client_ca_file.empty()) ways_->authorities.emplace(settings.client_ca_file);
  if (!settings.token_file.empty()) ways_->tokens.emplace(settings.token_file);
  if (!settings.password_file.empty()) ways_->passwords.emplace(settings.password_file);
}

Guard::~Guard() = default;

Ruling Guard::rule(const Visit& visit) const {
  using boost::beast::iequals;
  const auto& [kubernetes, authorities, tokens, passwords] = *ways_;
  if (authorities && visit.certificate && authorities->admits(*visit.certificate)) {
    return {Verdict::admitted};
  }
  std::string_view credentials = visit.authorization;
  const std::string_view scheme = platform::take_word(credentials);
  credentials = platform::trim(credentials);
  if (credentials.empty()) return {};

  if (passwords && iequals(scheme, "Basic")) return passwords->rule(credentials);
  if (!iequals(scheme, "Bearer")) return {};
  if (tokens && tokens->admits(credentials)) return {Verdict::admitted};
  return kubernetes ? kubernetes->rule(credentials, visit.method, visit.path) : Ruling();
}

api::Response Guard::refusal(Verdict verdict) const {
  if (verdict == Verdict::forbidden) {
    return api::failure(403,
                        "Forbidden: /metrics needs a right to nodes/metrics, /stats to "
                        "nodes/stats, and any other path to nodes/proxy");
  }
  if (verdict == Verdict::unavailable) {
    return api::failure(503, "credentials cannot be checked at present");
  }
  api::Response response = api::failure(401, "Unauthorized");
  if (ways_->passwords) {
    response.headers.emplace_back("WWW-Authenticate", "Basic realm=" + quoted_realm_);
  }
  if (ways_->tokens || ways_->kubernetes) {
    response.headers.emplace_back("WWW-Authenticate", "Bearer realm=" + quoted_realm_);
  }
  return response;
}

}  // namespace plimsoll::service
