package io.coseal.signer.pkcs11;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.jca.ClusterSession;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Pause;
import io.coseal.wire.Problem;
import io.coseal.wire.Secret;
import io.coseal.wire.crypto.Passphrase;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;

/** Checks the PIN that comes with each call. The first right one unlocks the credential. Thread-safe. */
final class PinCheck {
    private static final Duration AFTER_WRONG_PIN = Duration.ofMillis(500);

    private final Bytes salt = Bytes.random(32);
    private final ClusterSession session;
    private volatile Optional<Bytes> rightDigest = Optional.empty();

    PinCheck(ClusterSession session) {
        this.session = session;
    }

    void require(Secret pin) {
        try (Secret salted = Secret.wrap(org.bouncycastle.util.Arrays.concatenate(salt.toArray(), pin.bytes()))) {
            Bytes digest = Bytes.digestOf(salted.bytes());
            if (!isRight(digest)) {
                unlockOrRefuse(pin, digest);
            }
        }
    }

    private boolean isRight(Bytes digest) {
        return rightDigest
                .filter(right -> MessageDigest.isEqual(right.toArray(), digest.toArray()))
                .isPresent();
    }

    /** One at a time, so that guessing is slow, and holds up no one who has logged in. */
    private synchronized void unlockOrRefuse(Secret pin, Bytes digest) {
        if (rightDigest.isEmpty() && unlocks(pin)) {
            rightDigest = Optional.of(digest);
        }
        if (!isRight(digest)) {
            Pause.of(AFTER_WRONG_PIN);
            throw ReturnValue.PIN_INCORRECT.because("the PIN is wrong");
        }
    }

    private boolean unlocks(Secret pin) {
        CharBuffer text = UTF_8.decode(ByteBuffer.wrap(pin.bytes()));
        try (Passphrase whole = Passphrase.wrap(text.array());
                Passphrase chars = Passphrase.wrap(Arrays.copyOf(whole.chars(), text.length()))) {
            session.unlock(chars.chars());
            return true;
        } catch (CosealException e) {
            if (e.problem() != Problem.UNAUTHENTICATED) {
                throw e;
            }
            return false;
        }
    }
}
