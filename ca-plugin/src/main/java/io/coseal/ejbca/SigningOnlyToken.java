package io.coseal.ejbca;

import com.keyfactor.util.keys.token.CryptoToken;
import com.keyfactor.util.keys.token.CryptoTokenOfflineException;
import io.coseal.jca.CosealProvider;
import java.nio.file.Path;
import java.security.Key;
import java.security.KeyPair;
import java.security.KeyStoreException;
import java.security.NoSuchAlgorithmException;
import java.security.cert.Certificate;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.Collectors;

/** The part of EJBCA's interface that a token with signing keys alone answers in a fixed way. */
abstract class SigningOnlyToken implements CryptoToken {
    /** PKCS#11's CKA_SIGN and CKA_VERIFY, by which EJBCA tells what a key is for. */
    private static final long SIGN = 0x108;

    private static final long VERIFY = 0x10a;

    @Override
    public String getSignProviderName() {
        return CosealProvider.NAME;
    }

    /** EJBCA signs some messages through this one too. */
    @Override
    public String getEncProviderName() {
        return CosealProvider.NAME;
    }

    @Override
    public Set<Long> getKeyUsagesFromPrivateKey(String alias) {
        return Set.of(SIGN);
    }

    @Override
    public Set<Long> getKeyUsagesFromPublicKey(String alias) {
        return Set.of(VERIFY);
    }

    @Override
    public Set<Long> getKeyUsagesFromKey(String alias, boolean isPrivate, long... wanted) {
        return Arrays.stream(wanted)
                .filter(usage -> usage == (isPrivate ? SIGN : VERIFY))
                .boxed()
                .collect(Collectors.toSet());
    }

    @Override
    public boolean doPermitExtractablePrivateKey() {
        return false;
    }

    @Override
    public long maxOperationCount(String alias) {
        return Long.MAX_VALUE;
    }

    @Override
    public boolean isKeyInitialized(String alias) {
        return true;
    }

    @Override
    public Key getKey(String alias) throws CryptoTokenOfflineException {
        return getPrivateKey(alias);
    }

    @Override
    public void generateKey(String algorithm, int bits, String alias) throws NoSuchAlgorithmException {
        throw new NoSuchAlgorithmException("Coseal holds no symmetric keys");
    }

    @Override
    public void storeKey(String alias, Key key, Certificate[] chain, char[] password) throws KeyStoreException {
        throw new KeyStoreException(forAdministrators("Storing"));
    }

    @Override
    public void deleteEntry(String alias) throws KeyStoreException {
        throw new KeyStoreException(forAdministrators("Deleting"));
    }

    @Override
    public void backupKey(int slot, Path file) {
        throw new UnsupportedOperationException(forAdministrators("Backing up"));
    }

    @Override
    public void restoreKey(int slot, Path file) {
        throw new UnsupportedOperationException(forAdministrators("Restoring"));
    }

    @Override
    public void keyAuthorizeInit(String alias, KeyPair keys, String provider, String padding) {
        throw new UnsupportedOperationException(forAdministrators("Authorising"));
    }

    @Override
    public void keyAuthorize(String alias, KeyPair keys, String provider, long operations, String padding) {
        throw new UnsupportedOperationException(forAdministrators("Authorising"));
    }

    @Override
    public void changeAuthData(String alias, KeyPair current, KeyPair next, String provider, String padding) {
        throw new UnsupportedOperationException(forAdministrators("Authorising"));
    }

    private static String forAdministrators(String act) {
        return act + " a key is for Coseal's administrators, with the coseal command";
    }
}
