package io.coseal.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.bouncycastle.crypto.params.MLDSAPrivateKeyParameters;
import org.bouncycastle.crypto.params.ParametersWithContext;
import org.bouncycastle.crypto.signers.MLDSASigner;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class BouncyCastleDifferentialTest {
    @ParameterizedTest
    @EnumSource
    void keysAndSignaturesMatchByteForByte(ParameterSet params) throws Exception {
        Random random = new Random(params.ordinal());
        for (int i = 0; i < 40; i++) {
            byte[] seed = bytes(random, 32);
            byte[] context = bytes(random, random.nextInt(256));
            byte[] message = bytes(random, random.nextInt(500));
            MLDSAPrivateKeyParameters theirKey =
                    new MLDSAPrivateKeyParameters(BouncyCastleMlDsa.parameters(params), seed);
            MLDSASigner theirs = new MLDSASigner();
            theirs.init(true, new ParametersWithContext(theirKey, context));
            theirs.update(message, 0, message.length);

            SingleSigner ours = SingleSigner.generate(params, seed);
            FullPublicKey key =
                    FullPublicKey.decodeInFull(params, ours.publicKey().encodeInFull());
            byte[] mu = key.mu(context, message);
            byte[] signature = ours.sign(mu, new byte[32]);

            assertThat(key.encode()).isEqualTo(theirKey.getPublicKey());
            assertThat(signature).isEqualTo(theirs.generateSignature());
            assertThat(key.verifies(mu, signature)).isTrue();
            signature[random.nextInt(signature.length)] ^= 1;
            assertThat(key.verifies(mu, signature)).isFalse();
        }
    }

    private static byte[] bytes(Random random, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }
}
