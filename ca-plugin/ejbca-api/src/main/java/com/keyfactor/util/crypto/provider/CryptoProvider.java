package com.keyfactor.util.crypto.provider;

import java.security.Provider;

public interface CryptoProvider {
    Provider getProvider();

    String getErrorMessage();

    String getName();
}
