package io.coseal.wire.acme;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;

/** What a node is asked to look for. The thumbprint is that of the account's key, by RFC 7638. */
public record AcmeChallenge(Identifier identifier, Method method, String token, String thumbprint) {
    public enum Method {
        HTTP("http-01"),
        DNS("dns-01"),
        TLS_ALPN("tls-alpn-01");

        private final String label;

        Method(String label) {
            this.label = label;
        }

        public boolean canProve(Identifier identifier) {
            return this == DNS ? identifier.type() == Identifier.Type.DNS : !identifier.isWildcard();
        }

        @Override
        public String toString() {
            return label;
        }
    }

    /** Why one was not met, as RFC 8555 §6.7 has it. */
    public enum Fault {
        CAA,
        CONNECTION,
        DNS,
        INCORRECT_RESPONSE,
        TLS
    }

    public AcmeChallenge {
        // The service picks the token. With a dot or a slash, it could have a server echo the answer, or fetch another
        // path.
        if (!token.matches("[A-Za-z0-9_-]{22,64}") || !thumbprint.matches("[A-Za-z0-9_-]{43}")) {
            throw Problem.INVALID.because("a challenge's token or thumbprint is malformed");
        }
        if (!method.canProve(identifier)) {
            throw Problem.INVALID.because(method + " cannot prove " + identifier.value());
        }
    }

    /** RFC 8555 §8.1. */
    public String keyAuthorization() {
        return token + "." + thumbprint;
    }

    public Bytes keyAuthorizationDigest() {
        return Bytes.digestOf("SHA-256", keyAuthorization().getBytes(US_ASCII));
    }
}
