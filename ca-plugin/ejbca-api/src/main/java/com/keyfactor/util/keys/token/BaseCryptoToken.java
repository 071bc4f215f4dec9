package com.keyfactor.util.keys.token;

import java.util.Properties;

public abstract class BaseCryptoToken {
    protected BaseCryptoToken() {}

    /** The real one also decrypts the PIN. */
    public static String getAutoActivatePin(Properties properties) {
        return properties.getProperty("pin");
    }
}
