package io.coseal.mpc.ot;

import io.coseal.core.BitPacking;
import io.coseal.core.Shake;
import io.coseal.core.WipeScope;
import io.coseal.core.Wipeable;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.wire.Secret;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.bouncycastle.crypto.SecretWithEncapsulation;
import org.bouncycastle.crypto.kems.MLKEMExtractor;
import org.bouncycastle.crypto.kems.MLKEMGenerator;
import org.bouncycastle.crypto.params.MLKEMParameters;
import org.bouncycastle.crypto.params.MLKEMPrivateKeyParameters;
import org.bouncycastle.crypto.params.MLKEMPublicKeyParameters;

/**
 * One random oblivious transfer on ML-KEM-768: Masny and Rindal, "Endemic Oblivious Transfer". The sender gets two keys, and
 * the receiver the one that it chose. Each has a key pair and a name of its own (McQuoid, Rosulek and Roy).
 */
final class BaseTransfer {
    static final int CIPHERTEXT_BYTES = 1088;
    static final int REPLY_BYTES = 2 * CIPHERTEXT_BYTES;

    private static final MLKEMParameters KEM = MLKEMParameters.ml_kem_768;
    private static final int MODULUS = 3329;
    private static final int VALUES = 768;
    private static final int VALUE_BITS = 12;
    private static final int VECTOR_BYTES = VALUES * VALUE_BITS / Byte.SIZE;
    private static final int RHO_BYTES = 32;
    private static final int SEED_BYTES = 64;
    private static final int LIMBS = 4;
    private static final SecureRandom RANDOM = new SecureRandom();

    /** r[0], r[1] and ρ. */
    static final int OFFER_BYTES = 2 * VECTOR_BYTES + RHO_BYTES;

    private BaseTransfer() {}

    /** @param reply both ciphertexts, for the receiver */
    @SuppressWarnings("ArrayRecordComponent")
    record Sent(byte[] reply, List<byte[]> keys) {}

    static final class Receiver implements Wipeable {
        private final byte[] name;
        private final MLKEMPrivateKeyParameters key;
        private final byte[] offer;
        private int choice;

        /** r[choice] = t − G(choice, ρ, r[other]), for a uniform r[other]. So the receiver can know the secret key of one sum only. */
        Receiver(byte[] name, int choice) {
            this.name = name;
            this.choice = choice;
            try (WipeScope scratch = new WipeScope()) {
                key = new MLKEMPrivateKeyParameters(KEM, scratch.add(Prg.freshBytes(SEED_BYTES)));
                byte[] other = pack(uniform(scratch.add(Prg.freshBytes(LabelledHash.BYTES))));
                int[] hashed = hash(name, choice, key.getRho(), other);
                Arrays.setAll(hashed, i -> MODULUS - hashed[i]);
                byte[] chosen = pack(sum(unpack(key.getT()), hashed));
                offer = org.bouncycastle.util.Arrays.concatenate(
                        ByteArrays.select(choice, chosen, other),
                        ByteArrays.select(choice, other, chosen),
                        key.getRho());
            }
        }

        byte[] offer() {
            return offer;
        }

        byte[] key(byte[] reply) {
            byte[] ciphertext = ByteArrays.select(
                    choice, ByteArrays.part(reply, 0, CIPHERTEXT_BYTES), ByteArrays.part(reply, 1, CIPHERTEXT_BYTES));
            return keyOf(name, choice, new MLKEMExtractor(key).extractSecret(ciphertext), offer, reply);
        }

        @Override
        public void wipe() {
            key.destroy();
            choice = 0;
        }
    }

    static Sent send(byte[] name, byte[] offer) {
        byte[] rho = Arrays.copyOfRange(offer, 2 * VECTOR_BYTES, OFFER_BYTES);
        List<SecretWithEncapsulation> both = IntStream.range(0, 2)
                .mapToObj(e -> sum(
                        unpack(ByteArrays.part(offer, e, VECTOR_BYTES)),
                        hash(name, e, rho, ByteArrays.part(offer, 1 - e, VECTOR_BYTES))))
                .map(t -> new MLKEMGenerator(RANDOM)
                        .generateEncapsulated(new MLKEMPublicKeyParameters(KEM, pack(t), rho)))
                .toList();
        byte[] reply = org.bouncycastle.util.Arrays.concatenate(
                both.get(0).getEncapsulation(), both.get(1).getEncapsulation());
        return new Sent(
                reply,
                IntStream.range(0, 2)
                        .mapToObj(e -> keyOf(name, e, both.get(e).getSecret(), offer, reply))
                        .toList());
    }

    /** Wipes the shared secret. */
    private static byte[] keyOf(byte[] name, int e, byte[] shared, byte[] offer, byte[] reply) {
        try (Secret secret = Secret.wrap(shared)) {
            return LabelledHash.of("transfer key")
                    .with(name)
                    .with(e)
                    .with(secret.bytes())
                    .with(offer)
                    .with(reply)
                    .digest();
        }
    }

    /** G. */
    private static int[] hash(byte[] name, int e, byte[] rho, byte[] other) {
        return uniform(LabelledHash.of("transfer offset")
                .with(name)
                .with(e)
                .with(rho)
                .with(other)
                .digest());
    }

    /** ⌊3329·u / 2^128⌋ for each 128 bits u. Rejection would take a time that shows which input was hashed, and so the choice. */
    private static int[] uniform(byte[] seed) {
        IntBuffer limbs = ByteBuffer.wrap(Shake.h(seed).squeeze(VALUES * LIMBS * Integer.BYTES))
                .asIntBuffer();
        int[] values = new int[VALUES];
        for (int i = 0; i < VALUES * LIMBS; i++) {
            values[i / LIMBS] =
                    (int) ((Integer.toUnsignedLong(limbs.get(i)) * MODULUS + values[i / LIMBS]) >>> Integer.SIZE);
        }
        return values;
    }

    private static int[] sum(int[] x, int[] y) {
        int[] sum = new int[VALUES];
        for (int i = 0; i < VALUES; i++) {
            int less = x[i] + y[i] - MODULUS;
            sum[i] = less + (less >> 31 & MODULUS);
        }
        return sum;
    }

    private static byte[] pack(int[] values) {
        return BitPacking.pack(values, VALUE_BITS);
    }

    private static int[] unpack(byte[] packed) {
        int[] values = BitPacking.unpack(packed, VALUES, VALUE_BITS);
        if (Arrays.stream(values).anyMatch(value -> value >= MODULUS)) {
            throw new CheatingException("a base transfer's key has a value above 3328");
        }
        return values;
    }
}
