#include "service/auth/openssl.hpp"

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/rand.h>

#include <stdexcept>

namespace plimsoll::service {
namespace {

Owned<BIO, BIO_free> reader_of(std::string_view text) {
  ERR_clear_error();
  return Owned<BIO, BIO_free>(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
}

// OpenSSL's default is to wait for a passphrase at the terminal.
int no_passphrase(char*, int, int, void*) { return -1; }

}  // namespace

void require(bool succeeded, std::string_view problem) {
  if (succeeded) return;
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  ERR_clear_error();
  throw std::runtime_error(reason ? fmt::format("{} ({})", problem, reason) : std::string(problem));
}

std::vector<Certificate> parse_certificates(std::string_view pem) {
  const auto reader = reader_of(pem);
  std::vector<Certificate> certificates;
  while (X509* next = PEM_read_bio_X509(reader.get(), nullptr, no_passphrase, nullptr)) {
    certificates.emplace_back(next);
  }
  require(ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE, "a damaged certificate");
  ERR_clear_error();
  require(!certificates.empty(), "no certificate in PEM form");
  return certificates;
}

PrivateKey parse_private_key(std::string_view pem) {
  PrivateKey key(PEM_read_bio_PrivateKey(reader_of(pem).get(), nullptr, no_passphrase, nullptr));
  require(key != nullptr, "no unencrypted private key in PEM form");
  return key;
}

std::optional<std::string> decode_base64(std::string_view text) {
  const Owned<EVP_ENCODE_CTX, EVP_ENCODE_CTX_free> context(EVP_ENCODE_CTX_new());
  std::string decoded(text.size(), '\0');
  auto* out = reinterpret_cast<unsigned char*>(decoded.data());
  const auto* in = reinterpret_cast<const unsigned char*>(text.data());
  int size = 0;
  int tail = 0;
  EVP_DecodeInit(context.get());
  if (EVP_DecodeUpdate(context.get(), out, &size, in, static_cast<int>(text.size())) < 0 ||
      EVP_DecodeFinal(context.get(), out + size, &tail) < 0) {
    return std::nullopt;
  }
  decoded.resize(static_cast<std::size_t>(size) + static_cast<std::size_t>(tail));
  return decoded;
}

Fingerprint fingerprint(std::initializer_list<std::string_view> secrets) {
  static const EVP_MD* const sha256 = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  static const Fingerprint salt = [] {
    Fingerprint bytes{};
    require(RAND_bytes(bytes.data(), static_cast<int>(bytes.size())) == 1, "no random numbers");
    return bytes;
  }();

  std::string text(salt.begin(), salt.end());
  for (const std::string_view secret : secrets) {
    text.append(std::to_string(secret.size())).append(":").append(secret);
  }
  Fingerprint digest{};
  require(EVP_Digest(text.data(), text.size(), digest.data(), nullptr, sha256, nullptr) == 1,
          "cannot compute a digest");
  return digest;
}

}  // namespace plimsoll::service
