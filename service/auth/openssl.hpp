#pragma once

#include <openssl/evp.h>
#include <openssl/x509.h>

#include <array>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace plimsoll::service {

template <auto Free>
struct FreeWith {
  void operator()(auto* object) const { Free(object); }
};

template <class T, auto Free>
using Owned = std::unique_ptr<T, FreeWith<Free>>;

using Certificate = Owned<X509, X509_free>;
using PrivateKey = Owned<EVP_PKEY, EVP_PKEY_free>;

// Unless `succeeded`, throws std::runtime_error with `problem` and OpenSSL's reason.
void require(bool succeeded, std::string_view problem);

// Both throw std::runtime_error if the text holds none, or a damaged one.
std::vector<Certificate> parse_certificates(std::string_view pem);
PrivateKey parse_private_key(std::string_view pem);

std::optional<std::string> decode_base64(std::string_view text);

// A digest of secrets, salted anew in each process. Secrets are looked up by it, so the time that a
// look-up takes says nothing of how near a guess came.
using Fingerprint = std::array<unsigned char, 32>;
Fingerprint fingerprint(std::initializer_list<std::string_view> secrets);

}  // namespace plimsoll::service
