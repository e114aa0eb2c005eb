#include <openssl/evp.h>

#include <array>

#include "platform/text.hpp"
#include "service/auth/openssl.hpp"
#include "service/auth/password_hash.hpp"

// No APR-util is packaged for MinGW, so these are the two kinds that OpenSSL's digests make.
namespace plimsoll::service {
namespace {

constexpr std::string_view apr1_prefix = "$apr1$";
constexpr std::string_view sha1_prefix = "{SHA}";

std::string digest_of(const EVP_MD* kind, std::string_view text) {
  std::string digest(EVP_MD_get_size(kind), '\0');
  require(EVP_Digest(text.data(), text.size(), reinterpret_cast<unsigned char*>(digest.data()),
                     nullptr, kind, nullptr) == 1,
          "cannot compute a digest");
  return digest;
}

// MD5-crypt, with Apache's prefix.
std::string apr1_digest(const std::string& password, const std::string& salt) {
  const auto md5 = [](const std::string& text) { return digest_of(EVP_md5(), text); };
  const std::string filler = md5(password + salt + password);
  std::string seed = password + std::string(apr1_prefix) + salt;
  for (std::size_t i = 0; i < password.size(); ++i) seed += filler[i % filler.size()];
  for (std::size_t bits = password.size(); bits != 0; bits /= 2) {
    seed += bits % 2 == 1 ? '\0' : password.front();
  }
  std::string digest = md5(seed);
  for (int round = 0; round < 1000; ++round) {
    std::string text = round % 2 == 1 ? password : digest;
    if (round % 3 != 0) text += salt;
    if (round % 7 != 0) text += password;
    digest = md5(text.append(round % 2 == 1 ? digest : password));
  }
  return digest;
}

// Six bits to a letter, the lowest first, with the bytes in MD5-crypt's order.
std::string apr1_letters(std::string_view digest) {
  constexpr std::string_view letters =
      "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
  std::string text;
  unsigned bits = 0;
  unsigned count = 0;
  for (const int index : {12, 6, 0, 13, 7, 1, 14, 8, 2, 15, 9, 3, 5, 10, 4, 11}) {
    bits |= unsigned{static_cast<unsigned char>(digest[index])} << count;
    for (count += 8; count >= 6; count -= 6, bits /= 64) text += letters[bits % 64];
  }
  return text + letters[bits];
}

// Fingerprints are salted, so the time that this takes tells nothing of the hash.
bool same_secret(std::string_view first, std::string_view second) {
  return fingerprint({first}) == fingerprint({second});
}

}  // namespace

std::span<const std::string_view> hash_prefixes() {
  static constexpr std::array prefixes{apr1_prefix, sha1_prefix};
  return prefixes;
}

bool password_matches(const std::string& password, const std::string& hash) {
  if (hash.starts_with(sha1_prefix)) {
    return same_secret(decode_base64(hash.substr(sha1_prefix.size())).value_or(""),
                       digest_of(EVP_sha1(), password));
  }
  std::string_view rest = std::string_view(hash).substr(apr1_prefix.size());
  const std::string salt(platform::take_until(rest, '$'));
  return same_secret(rest, apr1_letters(apr1_digest(password, salt)));
}

}  // namespace plimsoll::service
