// A throwaway certificate authority, and the server side of TLS for any host under it. Its key never leaves
// memory. For one thread at a time.
#pragma once

#include <memory>
#include <string>
#include <unordered_map>

#include <openssl/ssl.h>

namespace forager::simweb {

template <auto Free>
struct Freer {
  void operator()(auto* object) const { Free(object); }
};

using TlsSession = std::unique_ptr<SSL, Freer<SSL_free>>;

class Authority {
 public:
  // Writes the certificate that clients must trust.
  explicit Authority(const std::string& ca_file);

  // A session on `socket` that presents a certificate for the IP address `address`.
  TlsSession accept(int socket, const std::string& address);

 private:
  using Certificate = std::unique_ptr<X509, Freer<X509_free>>;

  Certificate issue(const std::string& name, int extension, const std::string& value);

  std::unique_ptr<EVP_PKEY, Freer<EVP_PKEY_free>> key_;
  std::unique_ptr<SSL_CTX, Freer<SSL_CTX_free>> context_;
  Certificate root_;
  long serial_ = 0;
  std::unordered_map<std::string, Certificate> issued_;
};

}  // namespace forager::simweb
