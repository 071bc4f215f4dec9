package io.coseal.signer.api;

/** The bodies of the routes that let in ACME clients and EST users. */
public final class EnrolmentApi {
    private EnrolmentApi() {}

    /** A credential, or an EST user. */
    public record Named(String name) {}

    public record SharedSecret(String secret) {
        @Override
        public String toString() {
            return "a secret";
        }
    }
}
