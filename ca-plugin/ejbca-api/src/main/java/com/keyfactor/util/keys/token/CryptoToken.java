package com.keyfactor.util.keys.token;

import java.io.Serializable;
import java.nio.file.Path;
import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.Key;
import java.security.KeyPair;
import java.security.KeyStoreException;
import java.security.NoSuchAlgorithmException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.Certificate;
import java.security.spec.AlgorithmParameterSpec;
import java.util.List;
import java.util.Properties;
import java.util.Set;

/** Declares only those exceptions that the token throws. */
public interface CryptoToken extends Serializable {
    int STATUS_ACTIVE = 1;
    int STATUS_OFFLINE = 2;

    void init(Properties properties, byte[] data, int id);

    void activate(char[] pin) throws CryptoTokenOfflineException, CryptoTokenAuthenticationFailedException;

    void deactivate();

    void reset();

    int getTokenStatus();

    int getId();

    String getTokenName();

    void setTokenName(String name);

    Properties getProperties();

    void setProperties(Properties properties);

    byte[] getTokenData();

    boolean isAutoActivationPinPresent();

    String getSignProviderName();

    String getEncProviderName();

    List<String> getAliases() throws CryptoTokenOfflineException;

    boolean isAliasUsed(String alias);

    boolean doesPrivateKeyExist(String alias);

    PrivateKey getPrivateKey(String alias) throws CryptoTokenOfflineException;

    PublicKey getPublicKey(String alias) throws CryptoTokenOfflineException;

    Key getKey(String alias) throws CryptoTokenOfflineException;

    Set<Long> getKeyUsagesFromKey(String alias, boolean isPrivate, long... wanted);

    Set<Long> getKeyUsagesFromPrivateKey(String alias);

    Set<Long> getKeyUsagesFromPublicKey(String alias);

    void testKeyPair(String alias) throws InvalidKeyException, CryptoTokenOfflineException;

    void testKeyPair(String alias, PublicKey publicKey, PrivateKey privateKey) throws InvalidKeyException;

    void generateKeyPair(String keySpec, String alias)
            throws InvalidAlgorithmParameterException, CryptoTokenOfflineException;

    void generateKeyPair(KeyGenParams params, String alias)
            throws InvalidAlgorithmParameterException, CryptoTokenOfflineException;

    void generateKeyPair(AlgorithmParameterSpec spec, String alias)
            throws InvalidAlgorithmParameterException, CryptoTokenOfflineException;

    void generateKey(String algorithm, int bits, String alias) throws NoSuchAlgorithmException;

    void storeKey(String alias, Key key, Certificate[] chain, char[] password) throws KeyStoreException;

    void deleteEntry(String alias) throws KeyStoreException;

    boolean doPermitExtractablePrivateKey();

    void backupKey(int slot, Path file);

    void restoreKey(int slot, Path file);

    boolean isKeyInitialized(String alias);

    long maxOperationCount(String alias);

    void keyAuthorizeInit(String alias, KeyPair keys, String provider, String padding);

    void keyAuthorize(String alias, KeyPair keys, String provider, long operations, String padding);

    void changeAuthData(String alias, KeyPair current, KeyPair next, String provider, String padding);
}
