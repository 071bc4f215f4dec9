package com.keyfactor.util.keys.token;

public class CryptoTokenOfflineException extends Exception {
    public CryptoTokenOfflineException(String message) {
        super(message);
    }
}
