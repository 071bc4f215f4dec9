package io.coseal.signer.acme;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.coseal.signer.ca.DerivedKeys;
import io.coseal.signer.store.CounterRepository;
import io.coseal.wire.Bytes;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import javax.crypto.Mac;
import org.springframework.stereotype.Component;

/** RFC 8555 §6.5. A nonce is its expiry, random bytes and a MAC, so handing one out stores nothing, and any replica takes it. */
@Component
public record Nonces(DerivedKeys keys, CounterRepository counters, Clock clock) {
    private static final Duration LIFETIME = Duration.ofMinutes(30);
    private static final int RANDOM_BYTES = 12;

    public String next() {
        return encode(ByteBuffer.allocate(Long.BYTES + RANDOM_BYTES)
                .putLong(clock.instant().plus(LIFETIME).getEpochSecond())
                .put(Bytes.random(RANDOM_BYTES).toArray())
                .array());
    }

    void use(String nonce) {
        if (!nonce.matches("[\\w-]{48}") || !takeOnce(nonce)) {
            throw AcmeError.BAD_NONCE.because(
                    "the nonce is unknown, used or expired. Send the request again, with the one in this answer.");
        }
    }

    private boolean takeOnce(String nonce) {
        byte[] content = Arrays.copyOf(Base64.getUrlDecoder().decode(nonce), Long.BYTES + RANDOM_BYTES);
        long expires = ByteBuffer.wrap(content).getLong();
        return MessageDigest.isEqual(encode(content).getBytes(US_ASCII), nonce.getBytes(US_ASCII))
                && expires >= clock.instant().getEpochSecond()
                && counters.takeOnce("nonce " + nonce, Instant.ofEpochSecond(expires));
    }

    private String encode(byte[] content) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(keys.macKey("ACME nonce"));
            return Base64.getUrlEncoder()
                    .encodeToString(
                            org.bouncycastle.util.Arrays.concatenate(content, Arrays.copyOf(mac.doFinal(content), 16)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
