package io.coseal.signer.x509;

import io.coseal.core.ParameterSet;
import io.coseal.core.WholeKey;
import io.coseal.core.WipeScope;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.x509.Der;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.bouncycastle.asn1.ASN1BitString;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.ASN1Primitive;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.ASN1TaggedObject;
import org.bouncycastle.asn1.pkcs.EncryptedPrivateKeyInfo;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;
import org.bouncycastle.pkcs.PKCSException;
import org.bouncycastle.pkcs.jcajce.JcePKCSPBEInputDecryptorProviderBuilder;

/** Reads an ML-DSA private key from PKCS#8, and checks it: libraries let some inconsistent keys through. */
public final class PrivateKeys {
    private PrivateKeys() {}

    /** @param passphrase asked for only if the key is encrypted, and then wiped */
    public static WholeKey read(byte[] file, Supplier<char[]> passphrase) {
        List<Pem.Block> blocks =
                FileKind.select(file, FileKind.PRIVATE_KEY).stream().distinct().toList();
        if (blocks.size() > 1) {
            throw Problem.INVALID.because("it holds " + blocks.size() + " private keys. Import one at a time.");
        }
        try (WipeScope scratch = new WipeScope()) {
            return keyIn(open(scratch.add(blocks.get(0).der().toArray()), passphrase), scratch);
        }
    }

    private static WholeKey keyIn(PrivateKeyInfo info, WipeScope scratch) {
        byte[] secret = scratch.add(info.getPrivateKey().getOctets());
        Algorithm algorithm = Arrays.stream(Algorithm.values())
                .filter(known -> known.identifier().equals(info.getPrivateKeyAlgorithm()))
                .findFirst()
                .orElseThrow(() -> Problem.INVALID.because("its algorithm is "
                        + Text.brief(
                                info.getPrivateKeyAlgorithm().getAlgorithm().getId())
                        + ", and not ML-DSA. A draft Dilithium key cannot be converted."));
        try {
            Optional<byte[]> beside =
                    Optional.ofNullable(info.getPublicKeyData()).map(ASN1BitString::getOctets);
            WholeKey key = decode(ParameterSet.named(algorithm.toString()), secret, scratch);
            if (beside.filter(stated -> !Arrays.equals(stated, key.publicKey().encode()))
                    .isPresent()) {
                key.wipe();
                throw new IllegalArgumentException("the public key beside it is another key's");
            }
            return key;
        } catch (IllegalArgumentException | IllegalStateException e) {
            throw Problem.INVALID.because(
                    "the key is inconsistent: " + e.getMessage() + ". Use another copy of it.", e);
        }
    }

    /** RFC 9881's three forms, and the bare seed that some tools wrote before it. */
    private static WholeKey decode(ParameterSet params, byte[] secret, WipeScope scratch) {
        if (secret.length == WholeKey.SEED_BYTES) {
            return WholeKey.fromSeed(params, secret);
        }
        ASN1Primitive choice = Der.parse(secret);
        if (choice instanceof ASN1TaggedObject seed && seed.hasContextTag(0)) {
            return WholeKey.fromSeed(
                    params, scratch.add(ASN1OctetString.getInstance(seed, false).getOctets()));
        }
        if (choice instanceof ASN1OctetString expanded) {
            return WholeKey.decode(params, scratch.add(expanded.getOctets()));
        }
        if (!(choice instanceof ASN1Sequence both
                && both.size() == 2
                && both.getObjectAt(0) instanceof ASN1OctetString seed
                && both.getObjectAt(1) instanceof ASN1OctetString expanded)) {
            throw new IllegalArgumentException("it is neither a seed, nor an expanded key, nor both");
        }
        byte[] stated = scratch.add(expanded.getOctets());
        WholeKey key = WholeKey.fromSeed(params, scratch.add(seed.getOctets()));
        if (!MessageDigest.isEqual(scratch.add(key.encode()), stated)) {
            key.wipe();
            throw new IllegalArgumentException("its seed does not give its expanded key");
        }
        return key;
    }

    private static PrivateKeyInfo open(byte[] der, Supplier<char[]> passphrase) {
        PKCS8EncryptedPrivateKeyInfo encrypted;
        try {
            ASN1Sequence value = FileKind.sequence(der);
            if (value.getObjectAt(0) instanceof ASN1Integer) {
                return PrivateKeyInfo.getInstance(value);
            }
            encrypted = new PKCS8EncryptedPrivateKeyInfo(EncryptedPrivateKeyInfo.getInstance(value));
        } catch (RuntimeException e) {
            throw Problem.INVALID.because("the key is damaged, or is not ML-DSA in PKCS#8", e);
        }
        char[] secret = passphrase.get();
        try {
            return encrypted.decryptPrivateKeyInfo(new JcePKCSPBEInputDecryptorProviderBuilder()
                    .setProvider(Algorithm.provider())
                    .build(secret));
        } catch (PKCSException e) {
            throw Problem.INVALID.because("the passphrase is wrong, or the key is damaged", e);
        } finally {
            Arrays.fill(secret, '\0');
        }
    }
}
