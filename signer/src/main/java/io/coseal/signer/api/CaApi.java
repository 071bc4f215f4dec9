package io.coseal.signer.api;

import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.x509.Revocation;
import io.coseal.wire.x509.RevocationReason;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.bouncycastle.asn1.x509.Certificate;
import org.bouncycastle.cert.X509CertificateHolder;

/** Certificates and CRLs are in DER, which JSON carries as base64. */
public final class CaApi {
    public static final String IDEMPOTENCY_KEY = "Idempotency-Key";

    /** The profile under which a CA's certificate is listed. */
    public static final String CA_PROFILE = "ca";

    /** That of any other that someone else has drafted. */
    public static final String EXTERNAL_PROFILE = "external";

    private CaApi() {}

    public static String requireIdempotencyKey(String key) {
        if (!key.matches("[!-~]([ -~]{0,198}[!-~])?")) {
            throw Problem.INVALID.because("an idempotency key is 1 to 200 printable ASCII characters");
        }
        return key;
    }

    /**
     * @param charter the approved proposal that adopted it, or signed its certificate or its request
     * @param installation an administrator's {@link Statement.Installation} of the outside CA's answer
     * @param chain its own certificate, then its issuers'; empty while it waits for an outside CA
     */
    public record Authority(String name, String key, Signed charter, Optional<Signed> installation, List<Bytes> chain) {
        public List<X509CertificateHolder> certificates() {
            if (chain.isEmpty()) {
                throw Problem.CONFLICT.because(
                        "CA " + name + " has no certificate yet. Install it with 'coseal ca install'.");
            }
            return chain.stream()
                    .map(der -> new X509CertificateHolder(Certificate.getInstance(der.toArray())))
                    .toList();
        }

        public X509CertificateHolder certificate() {
            return certificates().get(0);
        }
    }

    public record AuthorityList(List<Authority> authorities) {}

    /**
     * @param request a PKCS#10 request, as PEM or base64
     * @param profile by default tls-server if the request names a host, and otherwise tls-client
     * @param order the caller's signed {@link CertificateOrder}, which a CA may insist on
     */
    public record IssueOrder(String request, Optional<String> profile, Optional<Integer> days, Optional<Signed> order) {
        public IssueOrder(String request, Optional<String> profile, Optional<Integer> days) {
            this(request, profile, days, Optional.empty());
        }
    }

    public enum Status {
        VALID,
        EXPIRED,
        REVOKED,
        /** The nodes were asked, but no signature came back. One may exist, so it can be revoked. */
        UNFINISHED;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * @param serial in hexadecimal
     * @param position rises as the service stores them; the next page of a list comes after the last one
     * @param digest SHA-512 of the signed part, by which the nodes' logs name it
     * @param caller who asked for it; absent if the service or the administrators did, or an earlier release issued it
     */
    public record Summary(
            String serial,
            Status status,
            String subject,
            List<String> names,
            String profile,
            Instant notBefore,
            Instant notAfter,
            Optional<Instant> revokedAt,
            Optional<RevocationReason> reason,
            long position,
            Bytes digest,
            Optional<String> caller) {
        public boolean isForCa() {
            return profile.equals(CA_PROFILE);
        }

        public Optional<Revocation> revocation() {
            return revokedAt.map(time -> new Revocation(serial, time, reason.orElseThrow()));
        }
    }

    /** @param toBeSigned in place of the certificate, if no signature came back */
    public record Detail(Summary summary, Optional<Bytes> certificate, Optional<Bytes> toBeSigned) {}

    public record Page(List<Summary> certificates, boolean more) {}

    /** @param name part of the subject or of an alternative name, in any case */
    public record Filter(
            Optional<String> serial, Optional<String> name, Optional<Status> status, Optional<Instant> expiresBefore) {
        public static final Filter NONE =
                new Filter(Optional.empty(), Optional.empty(), Optional.empty(), Optional.empty());
    }

    /** @param order the caller's signed {@link Statement.RevocationOrder}, by which the nodes know who asked */
    public record RevokeOrder(Optional<RevocationReason> reason, Optional<Signed> order) {}

    /**
     * A {@link Detail}, and the nodes' word that they have stored the revocation.
     *
     * @param receipts each a node's signed {@link Statement.History}
     */
    public record Revoked(
            Summary summary, Optional<Bytes> certificate, Optional<Bytes> toBeSigned, List<Signed> receipts) {}

    /** @param approvals each of an {@link Act.AddCredential} */
    public record Credentials(List<Signed> approvals) {}

    public record Crl(Bytes crl) {}

    /** Each a node's signed {@link Statement.Inbox}. */
    public record Inboxes(List<Signed> inboxes) {}

    /** @param delivery an administrator's signed {@link Statement.Delivery} */
    public record Import(Signed approval, Signed delivery) {}

    /** @param bytes empty at the log's end */
    public record LogPage(Bytes bytes) {}
}
