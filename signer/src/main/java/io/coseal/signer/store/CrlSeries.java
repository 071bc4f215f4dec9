package io.coseal.signer.store;

import io.coseal.wire.x509.CrlPartitions;

/** The CRLs that one key signs for one partition of its CA's certificates. */
public record CrlSeries(CaGeneration issuer, int partition) {
    public static CrlSeries mainOf(CaGeneration issuer) {
        return new CrlSeries(issuer, 0);
    }

    /** Its name in public URLs. */
    public String address() {
        return issuer.address() + CrlPartitions.marker(partition);
    }
}
