package io.coseal.core;

import static org.bouncycastle.util.Arrays.concatenate;

import java.util.Arrays;
import java.util.Optional;
import org.bouncycastle.crypto.params.MLDSAPublicKeyParameters;
import org.bouncycastle.crypto.signers.MLDSASigner;

/** An ML-DSA public key with all of t. FIPS 204 publishes only t1, but t0 is not a secret (§6.1). */
public final class FullPublicKey {
    public static final int RHO_BYTES = 32;
    static final int MAX_CONTEXT_BYTES = 255;

    private final ParameterSet params;
    private final byte[] rho;
    private final PolyVector t;
    private final Matrix a;
    private final NttVector tHat;
    private final NttVector t0Hat;
    private final byte[] encoded;
    private final byte[] tr;

    public FullPublicKey(ParameterSet params, byte[] rho, PolyVector t) {
        this.params = params;
        this.rho = rho.clone();
        this.t = t;
        a = Matrix.expand(params, rho);
        tHat = t.ntt();
        t0Hat = t0().ntt();
        int[] t1 = t.map(Rounding::power2RoundHigh).coefficients();
        encoded = concatenate(rho, BitPacking.pack(t1, Field.BITS - ParameterSet.D));
        tr = Shake.h(encoded).squeeze(64);
    }

    /** Reads what {@link #encodeInFull} wrote. */
    public static FullPublicKey decodeInFull(ParameterSet params, byte[] bytes) {
        int count = params.k() * ParameterSet.N;
        if (bytes.length != fullLength(params)) {
            throw new IllegalArgumentException(bytes.length + " bytes are not ρ and t of an " + params + " key");
        }
        int[] t = BitPacking.unpack(Arrays.copyOfRange(bytes, RHO_BYTES, bytes.length), count, Field.BITS);
        if (Arrays.stream(t).anyMatch(x -> x >= Field.Q)) {
            throw new IllegalArgumentException("a coefficient of t is not below q");
        }
        return new FullPublicKey(params, Arrays.copyOf(bytes, RHO_BYTES), PolyVector.wrap(t));
    }

    public static int fullLength(ParameterSet params) {
        return RHO_BYTES + BitPacking.packedLength(params.k() * ParameterSet.N, Field.BITS);
    }

    /** ρ, then t at 23 bits a coefficient. */
    public byte[] encodeInFull() {
        return concatenate(rho, BitPacking.pack(t.coefficients(), Field.BITS));
    }

    /** pkEncode: FIPS 204, Algorithm 22. */
    public byte[] encode() {
        return encoded.clone();
    }

    public ParameterSet params() {
        return params;
    }

    public Matrix a() {
        return a;
    }

    public PolyVector t() {
        return t;
    }

    public PolyVector t0() {
        return t.map(Rounding::power2RoundLow);
    }

    /** μ for pure ML-DSA: FIPS 204, Algorithm 2, line 10 and Algorithm 7, line 6. */
    public byte[] mu(byte[] context, byte[] message) {
        if (context.length > MAX_CONTEXT_BYTES) {
            throw new IllegalArgumentException("a context has at most " + MAX_CONTEXT_BYTES + " bytes");
        }
        return Shake.h(tr, new byte[] {0, (byte) context.length}, context, message)
                .squeeze(64);
    }

    /**
     * Finishes the signature of an attempt that passed both norm checks, or gives nothing if its hint
     * fails. The hint needs no secret, since A·z − c·t = A·y − c·s2.
     */
    public Optional<byte[]> completeSignature(Challenge c, PolyVector z) {
        PolyVector r = a.times(z).minus(tHat.times(c));
        int[] shifted = z.map(x -> Field.subtract(params.gamma1(), x)).coefficients();
        return Hint.encode(params, r, t0Hat.times(c))
                .map(h -> concatenate(c.hash(), BitPacking.pack(shifted, params.maskBits()), h));
    }

    /** Asks Bouncy Castle, so that the last check on a signature is not made by our own code. */
    public boolean verifies(byte[] mu, byte[] signature) {
        MLDSASigner verifier = new MLDSASigner();
        verifier.init(false, new MLDSAPublicKeyParameters(BouncyCastleMlDsa.parameters(params), encoded));
        return verifier.verifyMuSignature(mu, signature);
    }
}
