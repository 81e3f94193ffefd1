#include "server/access/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <memory>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/access/secret_file.h"

namespace natgrad::server {
namespace {

absl::StatusOr<std::string> ReadPem(const std::string& flag, const std::string& path) {
  absl::StatusOr<std::string> text = ReadSecretFile(path);
  if (!text.ok()) return Within(absl::StrCat(flag, " ", path), text.status());
  return text;
}

absl::Status PemError(const std::string& flag, const std::string& path, const std::string& cause) {
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  const std::string detail = reason == nullptr ? "" : absl::StrCat(" (", reason, ")");
  ERR_clear_error();
  return FieldError(absl::StrCat(flag, " ", path), cause + detail);
}

}  // namespace

absl::StatusOr<std::optional<Tls>> Tls::Load(const TlsFiles& files) {
  if (files.cert.empty() && files.key.empty() && files.client_ca.empty()) return std::nullopt;
  if (files.cert.empty()) return FieldError("--tls-cert", "is required for TLS");
  if (files.key.empty()) return FieldError("--tls-key", "is required for TLS");
  Tls tls{.files = files};
  NATGRAD_ASSIGN_OR_RETURN(tls.chain, ReadPem("--tls-cert", files.cert));
  NATGRAD_ASSIGN_OR_RETURN(tls.key, ReadPem("--tls-key", files.key));
  if (!files.client_ca.empty()) {
    NATGRAD_ASSIGN_OR_RETURN(tls.client_ca, ReadPem("--tls-client-ca", files.client_ca));
  }
  // The files are tried out here, because gRPC's only error for a bad one is that it cannot listen.
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> trial(SSL_CTX_new(TLS_server_method()),
                                                                SSL_CTX_free);
  if (!trial) return absl::InternalError("OpenSSL cannot start");
  NATGRAD_RETURN_IF_ERROR(tls.Configure(*trial));
  return tls;
}

absl::Status Tls::Configure(SSL_CTX& context) const {
  SSL_CTX_set_min_proto_version(&context, TLS1_2_VERSION);
  // OpenSSL's default callback would prompt for a passphrase at the terminal.
  SSL_CTX_set_default_passwd_cb(&context, [](char*, int, int, void*) { return -1; });
  if (SSL_CTX_use_PrivateKey_file(&context, files.key.c_str(), SSL_FILETYPE_PEM) != 1) {
    return PemError("--tls-key", files.key, "holds no PEM private key without a passphrase");
  }
  if (SSL_CTX_use_certificate_chain_file(&context, files.cert.c_str()) != 1) {
    return PemError("--tls-cert", files.cert, "holds no usable PEM certificate");
  }
  if (SSL_CTX_check_private_key(&context) != 1) {
    ERR_clear_error();
    return PemError("--tls-key", files.key,
                    "is not the key of the first certificate in " + files.cert);
  }
  if (X509_cmp_current_time(X509_get0_notAfter(SSL_CTX_get0_certificate(&context))) < 0) {
    return PemError("--tls-cert", files.cert, "has expired");
  }
  if (files.client_ca.empty()) return absl::OkStatus();
  if (SSL_CTX_load_verify_file(&context, files.client_ca.c_str()) != 1) {
    return PemError("--tls-client-ca", files.client_ca, "holds no PEM certificate");
  }
  SSL_CTX_set_verify(&context, SSL_VERIFY_PEER, nullptr);
  // Without a session id context, OpenSSL does not let a verified client resume its TLS session.
  constexpr unsigned char kName[] = "natgrad";
  SSL_CTX_set_session_id_context(&context, kName, sizeof kName);
  return absl::OkStatus();
}

}  // namespace natgrad::server
