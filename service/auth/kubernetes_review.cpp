#include "service/auth/kubernetes_review.hpp"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "machine/paths.hpp"
#include "platform/log.hpp"

namespace plimsoll::service {
namespace {

namespace json = boost::json;
using Exchange = KubernetesReview::Exchange;

constexpr std::chrono::seconds review_deadline{4};

struct Access {
  std::string token;
  std::string verb;
  std::string subresource;
  std::string node_name;
};

std::string_view verb_for(std::string_view method) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> verbs{
      {{"GET", "get"},
       {"POST", "create"},
       {"PUT", "update"},
       {"PATCH", "patch"},
       {"DELETE", "delete"}}};
  for (const auto& [known, verb] : verbs) {
    if (method == known) return verb;
  }
  return {};
}

std::string_view subresource_for(std::string_view path) {
  if (machine::is_within(path, "/metrics")) return "metrics";
  if (machine::is_within(path, "/stats")) return "stats";
  return "proxy";
}

struct ReviewKind {
  std::string_view version;
  std::string_view kind;
  std::string_view collection;
};

constexpr ReviewKind token_review{"authentication.k8s.io/v1", "TokenReview", "tokenreviews"};
constexpr ReviewKind access_review{"authorization.k8s.io/v1", "SubjectAccessReview",
                                   "subjectaccessreviews"};

// Returns the review's status. No error repeats the answer, which holds the token.
json::object submit(const Exchange& exchange, const ApiServer& server, const ReviewKind& review,
                    const json::object& spec) {
  platform::HttpRequest request{
      .method = "POST",
      .url = fmt::format("{}/apis/{}/{}", server.url, review.version, review.collection),
      .headers = {{"Content-Type", "application/json"}, {"Accept", "application/json"}},
      .body = json::serialize(
          json::object{{"apiVersion", review.version}, {"kind", review.kind}, {"spec", spec}}),
      .tls = server.tls,
      .deadline = review_deadline,
      .body_limit = std::size_t{1} << 20};
  if (!server.token.empty())
    request.headers.emplace_back("Authorization", "Bearer " + server.token);

  const platform::HttpResponse response = exchange(request);
  if (response.status / 100 != 2) {
    throw std::runtime_error(fmt::format("it answered {} to our request to create {}",
                                         response.status, review.collection));
  }
  json::error_code error;
  const json::value answer = json::parse(response.body, error);
  const json::value* status = answer.find_pointer("/status", error);
  if (status == nullptr || !status->is_object()) {
    throw std::runtime_error(fmt::format("its answer is not a {}", review.kind));
  }
  return status->get_object();
}

Verdict review(const Exchange& exchange, const ApiServer& server, const Access& access) {
  json::object identity = submit(exchange, server, token_review, {{"token", access.token}});
  if (identity["authenticated"] != true) return Verdict::unauthenticated;
  json::object* user = identity["user"].if_object();
  if (user == nullptr) throw std::runtime_error("its TokenReview names no user");

  json::object spec;
  spec["user"] = (*user)["username"];
  for (const char* key : {"uid", "groups", "extra"}) {
    if (const json::value* value = user->if_contains(key)) spec[key] = *value;
  }
  spec["resourceAttributes"] = {{"verb", access.verb},
                                {"version", "v1"},
                                {"resource", "nodes"},
                                {"subresource", access.subresource},
                                {"name", access.node_name}};
  json::object decision = submit(exchange, server, access_review, spec);
  return decision["allowed"] == true ? Verdict::admitted : Verdict::forbidden;
}

}  // namespace

KubernetesReview::KubernetesReview(const std::string& kubeconfig, std::string node_name,
                                   Exchange exchange)
    : locate_([kubeconfig] {
        return kubeconfig.empty() ? api_server_in_cluster()
                                  : api_server_from_kubeconfig(kubeconfig);
      }),
      node_name_(std::move(node_name)),
      exchange_(std::move(exchange)) {
  // A review may still be running when the process exits, so OpenSSL must not be torn down.
  OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);
  locate_();
}

Ruling KubernetesReview::rule(std::string_view token, std::string_view method,
                              std::string_view path) const {
  // JSON could not carry other bytes unchanged.
  if (!std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~'; })) return {};
  Access access{std::string(token), std::string(verb_for(method)),
                std::string(subresource_for(path)), node_name_};
  const Fingerprint key = fingerprint({token, access.verb, access.subresource});
  return cache_->rule(key, [exchange = exchange_, locate = locate_, access = std::move(access)] {
    try {
      return review(exchange, locate(), access);
    } catch (const std::runtime_error& error) {
      platform::log_warning_once(
          fmt::format("cannot ask the Kubernetes API server: {}", error.what()));
      return Verdict::unavailable;
    }
  });
}

}  // namespace plimsoll::service
