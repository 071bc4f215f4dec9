package io.coseal.wire.policy;

import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.json.FormatVersion;
import io.coseal.wire.x509.KeyPurposes;
import io.coseal.wire.x509.KeyType;
import io.coseal.wire.x509.KeyUsageBit;
import io.coseal.wire.x509.Names;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * What the nodes sign with a {@code ca} key on a requester's word alone. A refusal names the field that
 * it comes from. docs/policy.md describes each one.
 *
 * <p>Released clients parse this record strictly, so it gains no field. New rules are {@link Restrictions}.
 */
@FormatVersion(1)
public record Policy(
        String issuer,
        List<String> requesters,
        PermittedNames permittedNames,
        int longestValidityDays,
        int longestResponderDays,
        int longestStatusDays,
        boolean openEndedOcsp,
        List<KeyType> keyTypes,
        int smallestRsaBits,
        List<KeyUsageBit> keyUsages,
        List<String> extendedKeyUsages,
        List<String> otherExtensions,
        int signaturesPerMinute) {
    /** Lets a CA date things a little back, for relying parties whose clocks are slow. */
    public static final Duration LONGEST_BACKDATING = Duration.ofDays(1);

    public static final int SMALLEST_RSA_BITS = 2048;

    public Policy {
        Names.parse(issuer);
        requesters.stream()
                .filter(name -> !name.equals(PermittedNames.WILDCARD))
                .forEach(name -> Text.requireName("a requester", name));
        if (Math.min(Math.min(longestValidityDays, longestStatusDays), signaturesPerMinute) < 1
                || longestResponderDays < 0) {
            throw Problem.INVALID.because("the numbers of days and of signatures must be positive");
        }
        if (smallestRsaBits < SMALLEST_RSA_BITS) {
            throw Problem.INVALID.because("\"smallestRsaBits\" must be at least " + SMALLEST_RSA_BITS);
        }
        if (keyUsages.contains(KeyUsageBit.KEY_CERT_SIGN) || keyUsages.contains(KeyUsageBit.CRL_SIGN)) {
            throw Problem.INVALID.because("\"keyUsages\" cannot allow keyCertSign or cRLSign: they need an approval");
        }
        extendedKeyUsages.forEach(KeyPurposes::oid);
        otherExtensions.forEach(KeyPurposes::numericOid);
    }

    /**
     * Parsed only on demand, so that a client can list keys and proposals whose rules it does not know.
     *
     * @throws CosealException if there is such a rule
     */
    public Restrictions restrictions() {
        return RestrictionsCodec.read(permittedNames.email());
    }

    /** Replaces the restrictions. */
    public Policy with(Restrictions restrictions) {
        PermittedNames names = new PermittedNames(
                permittedNames.dns(),
                permittedNames.ip(),
                RestrictionsCodec.write(permittedNames.mailboxes(), restrictions),
                permittedNames.uri(),
                permittedNames.subjects(),
                permittedNames.other());
        return new Policy(
                issuer,
                requesters,
                names,
                longestValidityDays,
                longestResponderDays,
                longestStatusDays,
                openEndedOcsp,
                keyTypes,
                smallestRsaBits,
                keyUsages,
                extendedKeyUsages,
                otherExtensions,
                signaturesPerMinute);
    }

    public Policy with(Optional<Proof> proof) {
        return proof.map(wanted -> with(restrictions().with(wanted))).orElse(this);
    }

    /** Administrators need not be listed. */
    public boolean serves(String requester, boolean administrator) {
        return administrator || requesters.contains(PermittedNames.WILDCARD) || requesters.contains(requester);
    }

    /** Allows all that the default profiles issue, for these names. */
    public static Policy standard(String issuer, PermittedNames names) {
        return standard(issuer, PermittedNames.WILDCARD, names, 30, 30, false);
    }

    /** For a key whose every signature takes a meeting: no OCSP responder, and CRLs that last a year. */
    public static Policy forCustodians(String issuer, PermittedNames names) {
        return standard(issuer, PermittedNames.WILDCARD, names, 0, 366, false);
    }

    /** For one requester, such as EJBCA, whose OCSP responses have no nextUpdate unless it is set up to give one. */
    public static Policy forOutsideCa(String issuer, String requester) {
        return standard(issuer, requester, PermittedNames.ANY, 30, 30, true);
    }

    private static Policy standard(
            String issuer,
            String requester,
            PermittedNames names,
            int responderDays,
            int statusDays,
            boolean openEndedOcsp) {
        return new Policy(
                issuer,
                List.of(requester),
                names,
                825,
                responderDays,
                statusDays,
                openEndedOcsp,
                List.of(KeyType.values()),
                SMALLEST_RSA_BITS,
                List.of(
                        KeyUsageBit.DIGITAL_SIGNATURE,
                        KeyUsageBit.NON_REPUDIATION,
                        KeyUsageBit.KEY_ENCIPHERMENT,
                        KeyUsageBit.KEY_AGREEMENT),
                List.of(
                        "serverAuth",
                        "clientAuth",
                        "codeSigning",
                        "emailProtection",
                        "OCSPSigning",
                        KeyPurposes.SMART_CARD_LOGON),
                List.of(),
                6000);
    }
}
