package io.coseal.signer.pkcs11;

/** The CKA_ numbers that the agent knows by name. */
enum AttributeType {
    CLASS(0x0),
    TOKEN(0x1),
    PRIVATE(0x2),
    LABEL(0x3),
    VALUE(0x11),
    CERTIFICATE_TYPE(0x80),
    ISSUER(0x81),
    SERIAL_NUMBER(0x82),
    TRUSTED(0x86),
    CERTIFICATE_CATEGORY(0x87),
    KEY_TYPE(0x100),
    SUBJECT(0x101),
    ID(0x102),
    SENSITIVE(0x103),
    ENCRYPT(0x104),
    DECRYPT(0x105),
    WRAP(0x106),
    UNWRAP(0x107),
    SIGN(0x108),
    SIGN_RECOVER(0x109),
    VERIFY(0x10a),
    VERIFY_RECOVER(0x10b),
    DERIVE(0x10c),
    START_DATE(0x110),
    END_DATE(0x111),
    PUBLIC_KEY_INFO(0x129),
    EXTRACTABLE(0x162),
    LOCAL(0x163),
    NEVER_EXTRACTABLE(0x164),
    ALWAYS_SENSITIVE(0x165),
    KEY_GEN_MECHANISM(0x166),
    MODIFIABLE(0x170),
    COPYABLE(0x171),
    DESTROYABLE(0x172),
    ALWAYS_AUTHENTICATE(0x202),
    WRAP_WITH_TRUSTED(0x210),
    PROFILE_ID(0x601),
    PARAMETER_SET(0x61d),
    ENCAPSULATE(0x633),
    DECAPSULATE(0x634),
    SEED(0x637),
    ALLOWED_MECHANISMS(0x40000600);

    private final long number;

    AttributeType(long number) {
        this.number = number;
    }

    long number() {
        return number;
    }
}
