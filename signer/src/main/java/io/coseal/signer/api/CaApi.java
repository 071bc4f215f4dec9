package io.coseal.signer.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.signer.x509.AlternativeNames;
import io.coseal.signer.x509.Applicant;
import io.coseal.signer.x509.CertificateRequests;
import io.coseal.signer.x509.Certificates;
import io.coseal.signer.x509.Lifetime;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.policy.ProfileTerms;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.CertificateOrder;
import io.coseal.wire.statement.Fact;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.Names;
import io.coseal.wire.x509.Revocation;
import io.coseal.wire.x509.RevocationReason;
import io.coseal.wire.x509.Serials;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.bouncycastle.asn1.x500.RDN;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.Certificate;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.X509CertificateHolder;

/** Certificates and CRLs are in DER, which JSON carries as base64. */
public final class CaApi {
    public static final String IDEMPOTENCY_KEY = "Idempotency-Key";

    /** The profile under which a CA's certificate is listed. */
    public static final String CA_PROFILE = "ca";

    /** That of any other that someone else has drafted. */
    public static final String EXTERNAL_PROFILE = "external";

    /** That of one from before its CA moved here. */
    public static final String IMPORTED_PROFILE = "imported";

    public static final int MOST_SERIALS = 10_000;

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

    /** @param partitions how many CRLs it signs beside its main one */
    public record Generation(int number, Authority authority, boolean keyDeleted, int partitions) {
        public String address() {
            return Act.NewCa.address(authority.name(), number);
        }
    }

    /** @param generations the oldest first */
    public record Lineage(List<Generation> generations, boolean retired) {}

    /**
     * @param request a PKCS#10 request, as PEM or base64; or with {@code renewal}, a certificate of this CA
     * @param profile by default tls-server if the request names a host, and otherwise tls-client
     * @param order the caller's signed {@link CertificateOrder}, which a CA may insist on
     * @param subject in place of the request's, as text; empty for none
     * @param names in place of the request's alternative names, such as DNS:www.example.com
     * @param seconds in place of days
     */
    public record IssueOrder(
            String request,
            Optional<String> profile,
            Optional<Integer> days,
            Optional<Signed> order,
            Optional<String> subject,
            Optional<List<String>> names,
            Optional<Long> seconds,
            Optional<Boolean> renewal) {
        public IssueOrder(String request, Optional<String> profile, Optional<Integer> days) {
            this(request, profile, days, Optional.empty());
        }

        public IssueOrder(String request, Optional<String> profile, Optional<Integer> days, Optional<Signed> order) {
            this(request, profile, days, order, Optional.empty(), Optional.empty(), Optional.empty(), Optional.empty());
        }

        public IssueOrder withOrder(Optional<Signed> signed) {
            return new IssueOrder(request, profile, days, signed, subject, names, seconds, renewal);
        }

        public IssueOrder withRequest(String other) {
            return new IssueOrder(other, profile, days, order, subject, names, seconds, renewal);
        }

        public boolean isRenewal() {
            return renewal.orElse(false);
        }

        /** The one request or certificate in it, in DER. */
        public Bytes der() {
            byte[] file = request.getBytes(UTF_8);
            return isRenewal()
                    ? Certificates.encode(Certificates.read(file).get(0))
                    : CertificateRequests.extract(file);
        }

        /** Whom it is for. The caller and the service must come to the same. */
        public Applicant applicant() {
            byte[] der = der().toArray();
            return (isRenewal() ? Applicant.of(Certificates.read(der).get(0)) : CertificateRequests.readKey(der))
                    .named(
                            subject.map(text -> text.isBlank() ? new X500Name(new RDN[0]) : Names.parse(text)),
                            names.map(texts ->
                                    texts.stream().map(AlternativeNames::parse).toList()));
        }

        /** What its caller signs. The terms go by a profile's name. */
        public CertificateOrder toOrder(
                Bytes cluster, String ca, Function<String, Optional<ProfileTerms>> terms, Instant now) {
            Applicant applicant = applicant();
            String name = profile.orElseGet(applicant::usualProfile);
            return new CertificateOrder(
                    cluster,
                    ca,
                    Bytes.of(Der.encode(applicant.subject())),
                    Bytes.digestOf(Der.encode(applicant.key())),
                    Bytes.of(Der.encode(new GeneralNames(applicant.names().toArray(GeneralName[]::new)))),
                    name,
                    lifetime().map(Lifetime::days),
                    terms.apply(name),
                    Bytes.random(16),
                    now.plus(Statement.ORDER_LIFETIME),
                    seconds);
        }

        /** Empty for the profile's. */
        public Optional<Lifetime> lifetime() {
            if (days.isPresent() && seconds.isPresent()) {
                throw Problem.INVALID.because("give the validity in days or as a time, not both");
            }
            return days.map(Duration::ofDays)
                    .or(() -> seconds.map(Duration::ofSeconds))
                    .map(Lifetime::new);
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
            Optional<String> caller,
            Optional<Instant> invalidSince) {
        public boolean isForCa() {
            return profile.equals(CA_PROFILE);
        }

        public Optional<Revocation> revocation() {
            return revokedAt.map(time -> new Revocation(serial, time, reason.orElseThrow(), invalidSince));
        }

        /** That release's clients fail on a reason that they do not know. */
        public Summary forFirstRelease() {
            Optional<RevocationReason> known =
                    reason.map(given -> given.isFinal() ? given : RevocationReason.UNSPECIFIED);
            return new Summary(
                    serial,
                    status,
                    subject,
                    names,
                    profile,
                    notBefore,
                    notAfter,
                    revokedAt,
                    known,
                    position,
                    digest,
                    caller,
                    invalidSince);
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
    public record RevokeOrder(
            Optional<RevocationReason> reason, Optional<Signed> order, Optional<Instant> invalidSince) {
        public RevokeOrder(Optional<RevocationReason> reason, Optional<Signed> order) {
            this(reason, order, Optional.empty());
        }
    }

    /** @param orders the caller's signed {@link Statement.RevocationOrder} for each thousand serials in turn */
    public record RevokeAllOrder(
            List<String> serials,
            Optional<RevocationReason> reason,
            Optional<Instant> invalidSince,
            Optional<List<Signed>> orders) {
        /** The serials of each order. */
        public static List<List<String>> batchesOf(List<String> serials) {
            if (serials.isEmpty() || serials.size() > MOST_SERIALS) {
                throw Problem.INVALID.because(
                        "give 1 to " + MOST_SERIALS + " serials at a time, not " + serials.size());
            }
            List<String> distinct =
                    serials.stream().map(Serials::canonical).distinct().toList();
            int size = Fact.Revocations.MOST_ENTRIES;
            return IntStream.iterate(0, from -> from < distinct.size(), from -> from + size)
                    .mapToObj(from -> distinct.subList(from, Math.min(distinct.size(), from + size)))
                    .toList();
        }
    }

    /** @param certificates in DER */
    public record EarlierCertificates(List<Bytes> certificates) {}

    /** @param skipped why each of the others was left out */
    public record Imported(int added, int known, List<String> skipped) {}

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
