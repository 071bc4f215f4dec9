package io.coseal.signer.x509;

import static java.util.Objects.requireNonNull;

import io.coseal.wire.Problem;
import io.coseal.wire.x509.DerLimits;
import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.bouncycastle.asn1.ASN1InputStream;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.pkcs.CertificationRequest;
import org.bouncycastle.asn1.pkcs.ContentInfo;
import org.bouncycastle.asn1.pkcs.EncryptedPrivateKeyInfo;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.Pfx;
import org.bouncycastle.asn1.x509.Certificate;
import org.bouncycastle.asn1.x509.CertificateList;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;

/** What a block holds, told by its structure, so that the wrong file is named for what it is. */
public enum FileKind {
    REQUEST("a certificate request"),
    CERTIFICATE("a certificate"),
    CRL("a CRL"),
    PRIVATE_KEY("a private key"),
    PUBLIC_KEY("a public key"),
    BUNDLE("a PKCS#7 bundle"),
    KEY_STORE("a PKCS#12 key store"),
    UNKNOWN("damaged or unknown data");

    private final String description;

    FileKind(String description) {
        this.description = description;
    }

    /** The blocks of the wanted kinds, of which there is at least one. */
    public static List<Pem.Block> select(byte[] file, FileKind... wanted) {
        if (file.length > Pem.LARGEST_FILE && !List.of(wanted).contains(CRL)) {
            throw Problem.TOO_LARGE.because("it has over 512 KiB, too much for " + wanted[0].description);
        }
        List<Pem.Block> blocks = Pem.blocks(file);
        List<Pem.Block> found = blocks.stream()
                .filter(block -> List.of(wanted).contains(of(block)))
                .toList();
        if (found.isEmpty()) {
            FileKind held = blocks.stream()
                    .map(FileKind::of)
                    .min(Comparator.naturalOrder())
                    .orElseThrow();
            throw Problem.INVALID.because("it holds " + held.description + ", not " + wanted[0].description
                    + (wanted[0] == REQUEST ? ". Make one with 'openssl req -new'." : ""));
        }
        return found;
    }

    public static FileKind of(Pem.Block block) {
        if (block.label().contains("PRIVATE KEY")) {
            return PRIVATE_KEY;
        }
        return Arrays.stream(values())
                .filter(kind -> kind.fits(block.der().toArray()))
                .findFirst()
                .orElse(UNKNOWN);
    }

    /** The first value, since some tools pad a file's end. */
    static ASN1Sequence sequence(byte[] der) {
        return sequence(der, DerLimits.MOST_VALUES, false);
    }

    /** Its entries stay unparsed until they are walked. A real one takes over four octets for each value. */
    static ASN1Sequence crl(byte[] der) {
        return sequence(der, Math.max(DerLimits.MOST_VALUES, der.length / 4), true);
    }

    private static ASN1Sequence sequence(byte[] der, int mostValues, boolean lazily) {
        DerLimits.require(der, mostValues);
        try (ASN1InputStream in = new ASN1InputStream(der, lazily)) {
            return ASN1Sequence.getInstance(in.readObject());
        } catch (IOException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    private boolean fits(byte[] der) {
        try {
            ASN1Sequence value = requireNonNull(this == CRL ? crl(der) : sequence(der));
            return switch (this) {
                case REQUEST ->
                    value.size() == 3
                            && ASN1Sequence.getInstance(value.getObjectAt(0)).size() <= 4
                            && CertificationRequest.getInstance(value) != null;
                case CERTIFICATE -> Certificate.getInstance(value) != null;
                case CRL -> CertificateList.getInstance(value) != null;
                case PRIVATE_KEY ->
                    value.getObjectAt(0) instanceof ASN1Integer first
                            ? !first.hasValue(3)
                            : EncryptedPrivateKeyInfo.getInstance(value) != null;
                case PUBLIC_KEY -> SubjectPublicKeyInfo.getInstance(value) != null;
                case BUNDLE -> ContentInfo.getInstance(value).getContentType().equals(PKCSObjectIdentifiers.signedData);
                case KEY_STORE -> Pfx.getInstance(value) != null;
                case UNKNOWN -> true;
            };
        } catch (RuntimeException e) {
            // Bouncy Castle reports a mismatch by many kinds of unchecked exception.
            return false;
        }
    }
}
