package io.coseal.mpc.bench;

import io.coseal.core.BouncyCastleMlDsa;
import io.coseal.core.ParameterSet;
import java.security.SecureRandom;
import org.bouncycastle.crypto.CryptoException;
import org.bouncycastle.crypto.generators.MLDSAKeyPairGenerator;
import org.bouncycastle.crypto.params.MLDSAKeyGenerationParameters;
import org.bouncycastle.crypto.params.ParametersWithRandom;
import org.bouncycastle.crypto.signers.MLDSASigner;

/** Ordinary ML-DSA by Bouncy Castle, with a throwaway key, to measure against. */
public final class BaselineSigner {
    private final MLDSASigner signer = new MLDSASigner();

    public BaselineSigner(ParameterSet params) {
        SecureRandom random = new SecureRandom();
        MLDSAKeyPairGenerator generator = new MLDSAKeyPairGenerator();
        generator.init(new MLDSAKeyGenerationParameters(random, BouncyCastleMlDsa.parameters(params)));
        signer.init(true, new ParametersWithRandom(generator.generateKeyPair().getPrivate(), random));
    }

    public byte[] sign(byte[] message) {
        signer.update(message, 0, message.length);
        try {
            return signer.generateSignature();
        } catch (CryptoException e) {
            throw new IllegalStateException(e);
        }
    }
}
