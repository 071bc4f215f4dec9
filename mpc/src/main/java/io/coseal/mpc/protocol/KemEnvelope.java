package io.coseal.mpc.protocol;

import io.coseal.core.Wipeable;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.link.CheatingException;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.Secret;
import io.coseal.wire.crypto.SealedSecret;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Optional;
import javax.security.auth.DestroyFailedException;
import org.bouncycastle.crypto.SecretWithEncapsulation;
import org.bouncycastle.crypto.kems.MLKEMExtractor;
import org.bouncycastle.crypto.kems.MLKEMGenerator;
import org.bouncycastle.crypto.params.MLKEMParameters;
import org.bouncycastle.crypto.params.MLKEMPrivateKeyParameters;
import org.bouncycastle.crypto.params.MLKEMPublicKeyParameters;

/** A secret for the holder of one ML-KEM-1024 key, under AES-256-GCM. It says nothing about its sender. */
public record KemEnvelope(Bytes encapsulation, SealedSecret sealed) {
    /** A private key, in the form of FIPS 203's seed. */
    public static final class Opener implements Wipeable, AutoCloseable {
        public static final int SEED_BYTES = 64;

        private final MLKEMPrivateKeyParameters key;

        /** Wipes the seed. */
        public Opener(byte[] seed) {
            key = new MLKEMPrivateKeyParameters(MLKEMParameters.ml_kem_1024, seed);
            Arrays.fill(seed, (byte) 0);
        }

        public Bytes publicKey() {
            return Bytes.of(key.getPublicKey());
        }

        /** Empty if it is for another key or purpose, or was altered. The caller wipes the result. */
        public Optional<byte[]> open(KemEnvelope parcel, byte[] boundTo) {
            MLKEMExtractor extractor = new MLKEMExtractor(key);
            if (parcel.encapsulation.length() != extractor.getEncapsulationLength()) {
                return Optional.empty();
            }
            try (Secret shared = Secret.wrap(extractor.extractSecret(parcel.encapsulation.toArray()))) {
                return parcel.sealed.open(shared.asKey("AES"), boundTo);
            }
        }

        /** Empty too unless it holds that many values mod q. */
        public Optional<int[]> openResidues(KemEnvelope parcel, byte[] boundTo, int count) {
            Optional<byte[]> plain = open(parcel, boundTo);
            try {
                return plain.filter(bytes -> bytes.length == count * Packing.RESIDUE_BYTES)
                        .map(Packing::residues);
            } catch (CheatingException e) {
                return Optional.empty();
            } finally {
                plain.ifPresent(bytes -> Arrays.fill(bytes, (byte) 0));
            }
        }

        @Override
        public void wipe() {
            key.destroy();
        }

        @Override
        public void close() {
            wipe();
        }
    }

    public static KemEnvelope of(Bytes publicKey, byte[] secret, byte[] boundTo) {
        SecretWithEncapsulation shared;
        try {
            shared = new MLKEMGenerator(new SecureRandom())
                    .generateEncapsulated(
                            new MLKEMPublicKeyParameters(MLKEMParameters.ml_kem_1024, publicKey.toArray()));
        } catch (IllegalArgumentException e) {
            throw Problem.INVALID.because("not an ML-KEM-1024 public key", e);
        }
        try (Secret key = Secret.wrap(shared.getSecret())) {
            return new KemEnvelope(
                    Bytes.of(shared.getEncapsulation()), SealedSecret.of(key.asKey("AES"), secret, boundTo));
        } finally {
            destroy(shared);
        }
    }

    public static KemEnvelope of(Bytes publicKey, int[] residues, byte[] boundTo) {
        try (Secret plain = Secret.wrap(Packing.bytes(residues))) {
            return of(publicKey, plain.bytes(), boundTo);
        }
    }

    private static void destroy(SecretWithEncapsulation shared) {
        try {
            shared.destroy();
        } catch (DestroyFailedException e) {
            throw new IllegalStateException(e);
        }
    }
}
