package io.coseal.ejbca;

import com.keyfactor.util.crypto.provider.CryptoProvider;
import io.coseal.jca.CosealProvider;
import java.lang.reflect.Method;
import java.security.Provider;

/**
 * EJBCA asks every such service for its provider at start-up, before it loads tokens. Its list of token
 * classes has no extension point, so we add ours from here, through a method that is not public.
 */
public final class TokenTypeRegistration implements CryptoProvider {
    private static final String FACTORY = "org.cesecore.keys.token.CryptoTokenFactory";

    @Override
    public Provider getProvider() {
        try {
            Class<?> factory = Class.forName(FACTORY);
            Method add = factory.getDeclaredMethod(
                    "addAvailableCryptoToken", String.class, String.class, boolean.class, boolean.class);
            add.setAccessible(true);
            Object instance = factory.getMethod("instance").invoke(null);
            add.invoke(instance, CosealCryptoToken.class.getName(), CosealProvider.NAME, false, true);
        } catch (ReflectiveOperationException | RuntimeException e) {
            System.getLogger(TokenTypeRegistration.class.getName())
                    .log(System.Logger.Level.ERROR, getErrorMessage(), e);
        }
        return CosealCryptoToken.installProvider();
    }

    @Override
    public String getErrorMessage() {
        return "Coseal could not register its crypto token with this version of EJBCA.";
    }

    @Override
    public String getName() {
        return CosealProvider.NAME;
    }
}
