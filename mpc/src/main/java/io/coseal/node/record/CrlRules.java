package io.coseal.node.record;

import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.x509.Revocation;
import io.coseal.wire.x509.RevocationReason;
import io.coseal.wire.x509.ToBeSigned;
import java.math.BigInteger;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.jspecify.annotations.Nullable;

/** What a built-in CA's CRL must be, beyond its key's policy. */
final class CrlRules {
    private static final Set<ASN1ObjectIdentifier> OF_THE_LIST =
            Set.of(Extension.authorityKeyIdentifier, Extension.cRLNumber);

    private CrlRules() {}

    /**
     * A delta, a narrower scope, an unknown critical extension or a reason such as removeFromCRL would each let a client
     * pass over an entry that is listed. A date ahead would let the list be used after later revocations.
     */
    static void requirePlain(ToBeSigned.Crl crl, Instant now) {
        BigInteger number = crl.number().orElse(BigInteger.ZERO);
        require(
                number.signum() > 0 && number.compareTo(BigInteger.valueOf(CrlState.highestNumber(now))) <= 0,
                "its number is out of range");
        require(OF_THE_LIST.containsAll(oids(crl.head().getExtensions())), "it has an extension that is not allowed");
        require(
                crl.head().getNextUpdate() != null && !crl.thisUpdate().isAfter(now.plus(Statement.CLOCK_SKEW)),
                "it has no end, or is dated in the future");
        crl.entries().stream().forEach(entry -> {
            int code = Revocation.reasonCode(entry);
            require(
                    List.of(Extension.reasonCode).containsAll(oids(entry.getExtensions()))
                            && RevocationReason.ofCode(code).code() == code,
                    "an entry is not a final revocation");
        });
    }

    /** Of a CRL that has passed {@link #requirePlain}. */
    static long numberOf(ToBeSigned.Crl crl) {
        return crl.number().orElseThrow().longValueExact();
    }

    /** It must list what is on record, and nothing else, so that each revocation in it has been logged. */
    static void requireMatches(ToBeSigned.Crl crl, List<SerialIndex.Revoked> onRecord, Instant now) {
        Map<String, SerialIndex.Revoked> unlisted = new HashMap<>();
        onRecord.forEach(revoked -> unlisted.put(revoked.entry().serial(), revoked));
        crl.entries().stream().map(Revocation::of).forEach(listed -> {
            SerialIndex.Revoked known = unlisted.remove(listed.serial());
            if (known == null) {
                throw conflict("lists " + listed.serial() + " twice, or though it is not on record as revoked");
            }
            if (!listed.covers(known.entry())) {
                throw conflict("gives " + listed.serial() + " a later date or a lesser reason than is on record");
            }
        });
        Instant issued = Collections.min(List.of(now, crl.thisUpdate()));
        for (SerialIndex.Revoked dropped : unlisted.values()) {
            if (dropped.certificateEnd().filter(issued::isAfter).isEmpty()) {
                throw conflict("drops the revocation of " + dropped.entry().serial() + ", which has not expired");
            }
        }
    }

    /** An honest service is only behind, or ahead, and CONFLICT has it catch up. */
    static CosealException conflict(String complaint) {
        return Problem.CONFLICT.because("the CRL " + complaint);
    }

    private static List<ASN1ObjectIdentifier> oids(@Nullable Extensions extensions) {
        return extensions == null ? List.of() : List.of(extensions.getExtensionOIDs());
    }

    private static void require(boolean condition, String complaint) {
        if (!condition) {
            throw Problem.REFUSED.because("this is no CRL for a built-in CA: " + complaint);
        }
    }
}
