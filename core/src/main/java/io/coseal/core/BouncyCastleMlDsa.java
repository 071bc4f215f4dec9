package io.coseal.core;

import org.bouncycastle.crypto.params.MLDSAParameters;

/** The bridge to Bouncy Castle's ML-DSA, which is our verifier and our yardstick. */
public final class BouncyCastleMlDsa {
    private BouncyCastleMlDsa() {}

    public static MLDSAParameters parameters(ParameterSet params) {
        return switch (params) {
            case ML_DSA_44 -> MLDSAParameters.ml_dsa_44;
            case ML_DSA_65 -> MLDSAParameters.ml_dsa_65;
            case ML_DSA_87 -> MLDSAParameters.ml_dsa_87;
        };
    }
}
