package io.coseal.wire.roster;

import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.Secret;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.crypto.PassphraseSealedSecret;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.json.FormatVersion;
import io.coseal.wire.json.Json;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.SecureRandom;
import java.security.Signature;
import java.util.List;
import java.util.Optional;
import org.bouncycastle.crypto.prng.FixedSecureRandom;

/** The ML-DSA-65 key of one administrator, requester, service or node. It is never a CA's key. */
public final class Identity {
    static final int SEED_BYTES = 32;

    /** The seed, because Bouncy Castle's versions disagree on ML-DSA's PKCS#8 form. */
    @FormatVersion(1)
    private record Stored(PublicIdentity identity, Secret seed) {}

    /** The same without the public key, which the seed gives and which is 60 times as long. */
    @FormatVersion(1)
    private record Seed(String name, Secret seed) {}

    private final Secret seed;
    private final KeyPair keys;
    private final PublicIdentity publicPart;

    /** Keeps the seed. Wiping it would gain nothing, as Bouncy Castle copies the private key for each signature. */
    Identity(String name, Secret seed) {
        this.seed = seed;
        try {
            KeyPairGenerator generator =
                    KeyPairGenerator.getInstance(PublicIdentity.ALGORITHM.toString(), Algorithm.provider());
            generator.initialize(
                    org.bouncycastle.jcajce.spec.MLDSAParameterSpec.ml_dsa_65, new FixedSecureRandom(seed.bytes()));
            keys = generator.generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Coseal needs Bouncy Castle 1.79 or later", e);
        }
        publicPart = new PublicIdentity(name, Bytes.of(keys.getPublic().getEncoded()));
    }

    public static Identity generate(String name) {
        return new Identity(name, Secret.random(SEED_BYTES));
    }

    /** It keeps the seed, which has 32 bytes. */
    public static Identity fromSeed(String name, Secret seed) {
        return new Identity(name, seed);
    }

    public static Identity read(Path file) {
        return restore(DurableFiles.read(file, Stored.class))
                .orElseThrow(() -> Problem.INVALID.because(file + " is damaged. Restore it from a backup."));
    }

    /** Empty if the PIN is wrong. */
    public static Optional<Identity> unlock(PassphraseSealedSecret locked, char[] pin) {
        return locked.open(pin, "identity", Stored.class).flatMap(Identity::restore);
    }

    public PassphraseSealedSecret lock(char[] pin) {
        return PassphraseSealedSecret.of(pin, new Stored(publicPart, seed), "identity");
    }

    /** Empty if the PIN is wrong. */
    public static Optional<Identity> unlockSeed(PassphraseSealedSecret locked, char[] pin) {
        return locked.open(pin, "identity seed", Seed.class).map(stored -> new Identity(stored.name, stored.seed));
    }

    /** Some 300 bytes, where {@link #lock} takes 4,000. */
    public PassphraseSealedSecret lockSeed(char[] pin) {
        return PassphraseSealedSecret.of(pin, new Seed(name(), seed), "identity seed");
    }

    private static Optional<Identity> restore(Stored stored) {
        return Optional.of(stored.seed)
                .filter(seed -> seed.length() == SEED_BYTES)
                .map(seed -> new Identity(stored.identity.name(), seed))
                .filter(identity -> identity.publicPart.equals(stored.identity));
    }

    public void write(Path file) {
        DurableFiles.write(file, new Stored(publicPart, seed));
    }

    public String name() {
        return publicPart.name();
    }

    public PublicIdentity publicPart() {
        return publicPart;
    }

    /** For TLS. */
    public KeyPair keys() {
        return keys;
    }

    public Signed sign(Statement statement) {
        return countersign(new Signed(Bytes.of(Json.bytes(statement)), List.of()));
    }

    /** The same statement, with this identity's signature alone. */
    public Signed countersign(Signed signed) {
        try {
            Signature signer = Signature.getInstance(PublicIdentity.ALGORITHM.toString(), Algorithm.provider());
            signer.initSign(keys.getPrivate(), new SecureRandom());
            signer.update(signed.signedBytes());
            return new Signed(signed.statement(), List.of(new Signed.Endorsement(name(), Bytes.of(signer.sign()))));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
