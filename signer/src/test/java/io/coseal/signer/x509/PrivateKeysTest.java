package io.coseal.signer.x509;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.coseal.core.ParameterSet;
import io.coseal.core.Prerequisites;
import io.coseal.core.WholeKey;
import io.coseal.wire.CosealException;
import io.coseal.wire.crypto.Algorithm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.DERTaggedObject;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.junit.jupiter.api.Test;

class PrivateKeysTest {
    private static final Supplier<char[]> NO_PASSPHRASE = () -> {
        throw new AssertionError("asked for a passphrase");
    };

    @Test
    void everyVendorsKeyGivesThePublicKeyOfItsCertificate() throws IOException {
        List<Path> files;
        try (Stream<Path> all = Stream.concat(
                Files.walk(Prerequisites.vectors("interop")), Files.walk(Prerequisites.vectors("rfc9881")))) {
            files = all.filter(file -> file.getFileName().toString().matches("ML-DSA.*priv.*"))
                    .toList();
        }
        assertThat(files).hasSizeGreaterThan(60).allSatisfy(file -> {
            Path certificate = file.resolveSibling(file.getFileName().toString().substring(0, 9)
                    + (file.toString().endsWith(".der") ? "_ta.der" : ".crt"));
            assertThat(PrivateKeys.read(Files.readAllBytes(file), NO_PASSPHRASE)
                            .publicKey()
                            .encode())
                    .as("%s", file)
                    .isEqualTo(Certificates.read(Files.readAllBytes(certificate))
                            .get(0)
                            .getSubjectPublicKeyInfo()
                            .getPublicKeyData()
                            .getOctets());
        });
    }

    @Test
    void anyChangeOutsideKIsRefused() throws IOException {
        byte[] expanded =
                WholeKey.fromSeed(ParameterSet.ML_DSA_44, new byte[32]).encode();
        Random random = new Random(4);
        for (int i = 0; i < 200; i++) {
            byte[] mutant = expanded.clone();
            mutant[i < 32 ? i : 64 + random.nextInt(mutant.length - 64)] ^= (byte) (1 << random.nextInt(8));
            byte[] file = new PrivateKeyInfo(Algorithm.ML_DSA_44.identifier(), new DEROctetString(mutant)).getEncoded();
            assertThatThrownBy(() -> PrivateKeys.read(file, NO_PASSPHRASE))
                    .isInstanceOf(CosealException.class)
                    .hasMessageContaining("inconsistent");
        }
    }

    @Test
    void aMutatedFileIsReadOrRefusedButNeverCrashesTheReader() throws IOException {
        byte[] valid = new PrivateKeyInfo(
                        Algorithm.ML_DSA_44.identifier(),
                        new DERTaggedObject(false, 0, new DEROctetString(new byte[32])))
                .getEncoded();
        for (int bit = 0; bit < 22 * 8; bit++) {
            byte[] mutant = valid.clone();
            mutant[bit / 8] ^= (byte) (1 << bit % 8);
            assertThat(catchThrowable(() -> PrivateKeys.read(mutant, () -> new char[1])))
                    .matches(thrown -> thrown == null || thrown instanceof CosealException);
        }
    }
}
