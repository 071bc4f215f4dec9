package io.coseal.wire.crypto;

import io.coseal.wire.Bytes;
import java.security.GeneralSecurityException;
import java.security.ProviderException;
import java.util.Optional;
import javax.crypto.Cipher;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** A secret under AES-256-GCM, bound to what it belongs to. */
public record SealedSecret(Bytes nonce, Bytes ciphertext) {
    private static final int NONCE_BYTES = 12;
    private static final int TAG_BITS = 128;
    private static final SecretKey NO_KEY = new SecretKeySpec(new byte[32], "AES");

    public static SealedSecret of(SecretKey key, byte[] secret, byte[] boundTo) {
        Bytes nonce = Bytes.random(NONCE_BYTES);
        try {
            return new SealedSecret(nonce, Bytes.of(crypt(Cipher.ENCRYPT_MODE, key, nonce, boundTo, secret)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Empty if the key is wrong, or anything was altered. The caller wipes the result. */
    public Optional<byte[]> open(SecretKey key, byte[] boundTo) {
        try {
            return Optional.of(crypt(Cipher.DECRYPT_MODE, key, nonce, boundTo, ciphertext.toArray()));
        } catch (GeneralSecurityException | IllegalArgumentException | ProviderException e) {
            return Optional.empty();
        }
    }

    private static byte[] crypt(int mode, SecretKey key, Bytes nonce, byte[] boundTo, byte[] input)
            throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        try {
            cipher.init(mode, key, new GCMParameterSpec(TAG_BITS, nonce.toArray()));
            cipher.updateAAD(boundTo);
            return cipher.doFinal(input);
        } finally {
            // The JDK wipes its copies of a key, and the round keys, only when it is given another.
            cipher.init(Cipher.ENCRYPT_MODE, NO_KEY, new GCMParameterSpec(TAG_BITS, new byte[NONCE_BYTES]));
        }
    }
}
