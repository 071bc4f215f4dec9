package com.keyfactor.util.keys.token;

public class CryptoTokenAuthenticationFailedException extends Exception {
    public CryptoTokenAuthenticationFailedException(String message) {
        super(message);
    }
}
