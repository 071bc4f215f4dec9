package io.coseal.wire.x509;

import java.util.Arrays;
import java.util.List;
import org.bouncycastle.asn1.x509.KeyUsage;

/** The bits of a key usage extension, by their names in RFC 5280. */
public enum KeyUsageBit {
    DIGITAL_SIGNATURE("digitalSignature", KeyUsage.digitalSignature),
    NON_REPUDIATION("nonRepudiation", KeyUsage.nonRepudiation),
    KEY_ENCIPHERMENT("keyEncipherment", KeyUsage.keyEncipherment),
    DATA_ENCIPHERMENT("dataEncipherment", KeyUsage.dataEncipherment),
    KEY_AGREEMENT("keyAgreement", KeyUsage.keyAgreement),
    KEY_CERT_SIGN("keyCertSign", KeyUsage.keyCertSign),
    CRL_SIGN("cRLSign", KeyUsage.cRLSign),
    ENCIPHER_ONLY("encipherOnly", KeyUsage.encipherOnly),
    DECIPHER_ONLY("decipherOnly", KeyUsage.decipherOnly);

    private final String label;
    private final int bit;

    KeyUsageBit(String label, int bit) {
        this.label = label;
        this.bit = bit;
    }

    public static List<KeyUsageBit> in(KeyUsage extension) {
        return Arrays.stream(values())
                .filter(usage -> extension.hasUsages(usage.bit))
                .toList();
    }

    public static KeyUsage extension(List<KeyUsageBit> usages) {
        return new KeyUsage(usages.stream().mapToInt(usage -> usage.bit).reduce(0, (a, b) -> a | b));
    }

    @Override
    public String toString() {
        return label;
    }
}
