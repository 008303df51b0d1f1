#include "simweb/authority.hpp"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include "base/error.hpp"

namespace forager::simweb {
namespace {

constexpr long day_seconds = 86'400;
constexpr std::size_t most_certificates_kept = 20'000;

void check(bool succeeded, std::string_view action) {
  if (!succeeded)
    throw Error(fmt::format("cannot {}: {}", action, ERR_error_string(ERR_get_error(), nullptr)));
}

}  // namespace

Authority::Authority(const std::string& ca_file)
    : key_(EVP_EC_gen("P-256")), context_(SSL_CTX_new(TLS_server_method())) {
  check(key_ && context_, "set up TLS");
  SSL_CTX_set_mode(context_.get(), SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER |
                                       SSL_MODE_RELEASE_BUFFERS);
  root_ = issue("Simulated web CA", NID_basic_constraints, "critical,CA:TRUE");
  const std::unique_ptr<BIO, Freer<BIO_free>> file(BIO_new_file(ca_file.c_str(), "w"));
  if (!file || PEM_write_bio_X509(file.get(), root_.get()) != 1) throw_errno("cannot write " + ca_file);
}

// One key serves the authority and every host: nothing here is secret, and keys are slow to make.
Authority::Certificate Authority::issue(const std::string& name, int extension, const std::string& value) {
  Certificate certificate(X509_new());
  const std::unique_ptr<X509_EXTENSION, Freer<X509_EXTENSION_free>> detail(
      X509V3_EXT_conf_nid(nullptr, nullptr, extension, value.c_str()));
  check(certificate && detail, "make a certificate");
  X509* const made = certificate.get();
  X509_set_version(made, X509_VERSION_3);
  ASN1_INTEGER_set(X509_get_serialNumber(made), ++serial_);
  X509_gmtime_adj(X509_getm_notBefore(made), -day_seconds);
  X509_gmtime_adj(X509_getm_notAfter(made), 30 * day_seconds);
  X509_NAME_add_entry_by_txt(X509_get_subject_name(made), "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1, 0);
  X509_set_issuer_name(made, X509_get_subject_name(root_ ? root_.get() : made));
  X509_set_pubkey(made, key_.get());
  X509_add_ext(made, detail.get(), -1);
  check(X509_sign(made, key_.get(), EVP_sha256()) > 0, "sign a certificate");
  return certificate;
}

TlsSession Authority::accept(int socket, const std::string& address) {
  if (issued_.size() >= most_certificates_kept) issued_.clear();
  Certificate& certificate = issued_[address];
  if (!certificate) certificate = issue(address, NID_subject_alt_name, "IP:" + address);
  TlsSession session(SSL_new(context_.get()));
  check(session && SSL_set_fd(session.get(), socket) == 1 &&
            SSL_use_cert_and_key(session.get(), certificate.get(), key_.get(), nullptr, 1) == 1,
        "start a TLS session");
  SSL_set_accept_state(session.get());
  return session;
}

}  // namespace forager::simweb
