package io.coseal.ejbca;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.keyfactor.util.keys.token.BaseCryptoToken;
import com.keyfactor.util.keys.token.CryptoTokenAuthenticationFailedException;
import com.keyfactor.util.keys.token.CryptoTokenOfflineException;
import com.keyfactor.util.keys.token.KeyGenParams;
import io.coseal.jca.ClusterKey;
import io.coseal.jca.ClusterSession;
import io.coseal.jca.CosealProvider;
import io.coseal.jca.PluginSettings;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.crypto.Passphrase;
import io.coseal.wire.json.Json;
import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.PublicKey;
import java.security.Security;
import java.security.spec.AlgorithmParameterSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.bouncycastle.jcajce.spec.MLDSAParameterSpec;
import org.jspecify.annotations.Nullable;

/**
 * A cluster as an EJBCA crypto token. It is active while its PIN has been given and a quorum is up. Its
 * exceptions carry no cause, since EJBCA sends them to clients that do not have our classes.
 */
@SuppressWarnings("UnusedException")
public final class CosealCryptoToken extends SigningOnlyToken {
    private final ConcurrentMap<String, String> pins = new ConcurrentHashMap<>();
    private volatile Properties properties = new Properties();
    private volatile int id;
    private volatile String name = "";
    private String storedSettings = "";
    private transient @Nullable ClusterSession session;

    /** After a redeployment, the registered provider is of classes that no longer match our keys'. */
    static synchronized Provider installProvider() {
        if (!(Security.getProvider(CosealProvider.NAME) instanceof CosealProvider)) {
            Security.removeProvider(CosealProvider.NAME);
            Security.addProvider(new CosealProvider());
        }
        return Security.getProvider(CosealProvider.NAME);
    }

    /** Settings are checked later, by calls whose errors EJBCA shows. */
    @Override
    public synchronized void init(Properties given, byte @Nullable [] data, int tokenId) {
        installProvider();
        id = tokenId;
        setProperties(given);
        deactivate();
        session = null;
        if (data != null && data.length > 0) {
            TokenData stored = Json.read(data, TokenData.class);
            storedSettings = stored.settings();
            stored.pins().forEach(pin -> pins.put(pin.alias(), pin.fingerprint()));
        }
    }

    /** EJBCA saves a new token before it looks any key up, so the keys are pinned here. */
    @Override
    public synchronized byte[] getTokenData() {
        holds(open -> !open.pinAll().isEmpty());
        List<TokenData.Pin> pinned = new TreeMap<>(pins)
                .entrySet().stream()
                        .map(pin -> new TokenData.Pin(pin.getKey(), pin.getValue()))
                        .toList();
        return Json.bytes(new TokenData(storedSettings, pinned));
    }

    /** With the right PIN it stays activated through an outage, and comes back by itself. */
    @Override
    public void activate(char[] pin) throws CryptoTokenOfflineException, CryptoTokenAuthenticationFailedException {
        try {
            session().unlock(requireNonNullElse(pin, new char[0]));
            session().requireQuorum();
        } catch (CosealException e) {
            if (e.problem() == Problem.UNAUTHENTICATED) {
                throw new CryptoTokenAuthenticationFailedException(describe(e));
            }
            throw new CryptoTokenOfflineException(describe(e));
        }
    }

    @Override
    public synchronized void deactivate() {
        if (session != null) {
            session.lock();
        }
    }

    /** Connections mend themselves, so there is nothing to reset. */
    @Override
    public void reset() {}

    @Override
    public int getTokenStatus() {
        return holds(open -> {
                    open.requireQuorum();
                    return true;
                })
                ? STATUS_ACTIVE
                : STATUS_OFFLINE;
    }

    @Override
    public List<String> getAliases() throws CryptoTokenOfflineException {
        return new ArrayList<>(ask(ClusterSession::aliases));
    }

    @Override
    public boolean isAliasUsed(String alias) {
        return holds(open -> open.find(alias).isPresent());
    }

    @Override
    public boolean doesPrivateKeyExist(String alias) {
        return isAliasUsed(alias);
    }

    @Override
    public PublicKey getPublicKey(String alias) throws CryptoTokenOfflineException {
        return ask(open -> open.key(alias).publicKey());
    }

    @Override
    public PrivateKey getPrivateKey(String alias) throws CryptoTokenOfflineException {
        return ask(open -> {
            ClusterKey key = open.key(alias);
            open.requireQuorum(key);
            return key;
        });
    }

    @Override
    public void testKeyPair(String alias) throws InvalidKeyException, CryptoTokenOfflineException {
        testKeyPair(alias, getPublicKey(alias), getPrivateKey(alias));
    }

    @Override
    public void testKeyPair(String alias, PublicKey publicKey, PrivateKey privateKey) throws InvalidKeyException {
        try {
            if (!(privateKey instanceof ClusterKey key && key.matches(publicKey))) {
                throw new InvalidKeyException(
                        "Coseal: the keys given for alias '" + Text.brief(alias) + "' are not a pair of this token");
            }
        } catch (CosealException e) {
            throw new InvalidKeyException(describe(e));
        }
    }

    @Override
    public void generateKeyPair(String keySpec, String alias)
            throws InvalidAlgorithmParameterException, CryptoTokenOfflineException {
        Algorithm algorithm = Arrays.stream(Algorithm.values())
                .filter(known -> known.toString().equalsIgnoreCase(keySpec))
                .findFirst()
                .orElseThrow(() -> new InvalidAlgorithmParameterException(
                        "Coseal: the key specification must be one of " + Arrays.toString(Algorithm.values())));
        ask(open -> open.generate(alias, algorithm));
    }

    @Override
    public void generateKeyPair(KeyGenParams params, String alias)
            throws InvalidAlgorithmParameterException, CryptoTokenOfflineException {
        generateKeyPair(params.getKeySpecification(), alias);
    }

    @Override
    public void generateKeyPair(AlgorithmParameterSpec spec, String alias)
            throws InvalidAlgorithmParameterException, CryptoTokenOfflineException {
        generateKeyPair(spec instanceof MLDSAParameterSpec named ? named.getName() : "", alias);
    }

    @Override
    public boolean isAutoActivationPinPresent() {
        return BaseCryptoToken.getAutoActivatePin(properties) != null;
    }

    @Override
    public int getId() {
        return id;
    }

    @Override
    public String getTokenName() {
        return name;
    }

    @Override
    public void setTokenName(String tokenName) {
        name = tokenName;
    }

    @Override
    public Properties getProperties() {
        return properties;
    }

    @Override
    public void setProperties(@Nullable Properties given) {
        properties = requireNonNullElse(given, new Properties());
    }

    /** The stored settings fill in for properties that have been dropped. */
    private synchronized ClusterSession session() {
        if (session == null) {
            Properties all = PluginSettings.parse(storedSettings.getBytes(UTF_8));
            all.putAll(properties);
            PluginSettings settings = PluginSettings.from(all);
            storedSettings = settings.toFile();
            session = new ClusterSession(settings, pins);
        }
        return session;
    }

    private <T> T ask(Function<ClusterSession, T> question) throws CryptoTokenOfflineException {
        try {
            ClusterSession open = session();
            if (!open.isUnlocked() && isAutoActivationPinPresent()) {
                try (Passphrase pin = Passphrase.wrap(requireNonNull(BaseCryptoToken.getAutoActivatePin(properties))
                        .toCharArray())) {
                    open.unlock(pin.chars());
                }
            }
            return question.apply(open);
        } catch (CosealException e) {
            throw new CryptoTokenOfflineException(describe(e));
        }
    }

    private boolean holds(Predicate<ClusterSession> condition) {
        try {
            return ask(condition::test);
        } catch (CryptoTokenOfflineException e) {
            return false;
        }
    }

    private static String describe(CosealException failure) {
        return "Coseal: " + failure.getMessage();
    }
}
