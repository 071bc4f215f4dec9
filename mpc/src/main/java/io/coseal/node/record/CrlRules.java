package io.coseal.node.record;

import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.x509.CrlNumbers;
import io.coseal.wire.x509.CrlPartitions;
import io.coseal.wire.x509.Revocation;
import io.coseal.wire.x509.ToBeSigned;
import java.math.BigInteger;
import java.time.Instant;
import java.util.Collection;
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
            Set.of(Extension.authorityKeyIdentifier, Extension.cRLNumber, Extension.issuingDistributionPoint);
    private static final Set<ASN1ObjectIdentifier> OF_AN_ENTRY = Set.of(Extension.reasonCode, Extension.invalidityDate);

    private CrlRules() {}

    /**
     * A delta, a scope other than a partition, an unknown critical extension or a reason such as removeFromCRL would each let a client
     * pass over an entry that is listed. A date ahead would let the list be used after later revocations.
     */
    static void requirePlain(ToBeSigned.Crl crl, Instant now) {
        BigInteger number = crl.number().orElse(BigInteger.ZERO);
        require(number.signum() > 0 && number.compareTo(CrlNumbers.highest(now)) <= 0, "its number is out of range");
        require(OF_THE_LIST.containsAll(oids(crl.head().getExtensions())), "it has an extension that is not allowed");
        require(CrlPartitions.ofCrl(crl).orElse(0) <= CrlPartitions.MOST, "its partition is out of range");
        require(
                crl.head().getNextUpdate() != null && !crl.thisUpdate().isAfter(now.plus(Statement.CLOCK_SKEW)),
                "it has no end, or is dated in the future");
        crl.entries().stream().forEach(entry -> {
            List<ASN1ObjectIdentifier> oids = oids(entry.getExtensions());
            require(
                    OF_AN_ENTRY.containsAll(oids)
                            && !(oids.contains(Extension.invalidityDate)
                                    && entry.getExtensions()
                                            .getExtension(Extension.invalidityDate)
                                            .isCritical())
                            && Revocation.of(entry).reason().code() == Revocation.reasonCode(entry),
                    "an entry is neither a revocation nor a hold");
        });
    }

    /** Of a CRL that has passed {@link #requirePlain}. */
    static BigInteger numberOf(ToBeSigned.Crl crl) {
        return crl.number().orElseThrow();
    }

    /** It must list what is on record, and nothing else, so that each revocation in it has been logged. */
    static void requireMatches(ToBeSigned.Crl crl, Collection<SerialIndex.Revoked> onRecord, Instant now) {
        Map<String, SerialIndex.Revoked> unlisted = new HashMap<>();
        onRecord.forEach(revoked -> unlisted.put(revoked.entry().serial(), revoked));
        crl.entries().stream().map(Revocation::of).forEach(listed -> {
            SerialIndex.Revoked known = unlisted.remove(listed.serial());
            if (known == null) {
                throw conflict("lists " + listed.serial() + " twice, or though it is not on record as revoked");
            }
            if (known.entry().reason().isFinal() ? !listed.covers(known.entry()) : !listed.equals(known.entry())) {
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
