package com.keyfactor.util.keys.token;

public final class KeyGenParams {
    public static final class KeyGenParamsBuilder {
        private final String specification;

        private KeyGenParamsBuilder(String specification) {
            this.specification = specification;
        }

        public KeyGenParams build() {
            return new KeyGenParams(specification);
        }
    }

    private final String specification;

    private KeyGenParams(String specification) {
        this.specification = specification;
    }

    public static KeyGenParamsBuilder builder(String specification) {
        return new KeyGenParamsBuilder(specification);
    }

    public String getKeySpecification() {
        return specification;
    }
}
