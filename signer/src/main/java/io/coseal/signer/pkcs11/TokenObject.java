package io.coseal.signer.pkcs11;

import static io.coseal.signer.pkcs11.AttributeType.ALLOWED_MECHANISMS;
import static io.coseal.signer.pkcs11.AttributeType.ALWAYS_AUTHENTICATE;
import static io.coseal.signer.pkcs11.AttributeType.ALWAYS_SENSITIVE;
import static io.coseal.signer.pkcs11.AttributeType.CERTIFICATE_CATEGORY;
import static io.coseal.signer.pkcs11.AttributeType.CERTIFICATE_TYPE;
import static io.coseal.signer.pkcs11.AttributeType.CLASS;
import static io.coseal.signer.pkcs11.AttributeType.COPYABLE;
import static io.coseal.signer.pkcs11.AttributeType.DECAPSULATE;
import static io.coseal.signer.pkcs11.AttributeType.DECRYPT;
import static io.coseal.signer.pkcs11.AttributeType.DERIVE;
import static io.coseal.signer.pkcs11.AttributeType.DESTROYABLE;
import static io.coseal.signer.pkcs11.AttributeType.ENCAPSULATE;
import static io.coseal.signer.pkcs11.AttributeType.ENCRYPT;
import static io.coseal.signer.pkcs11.AttributeType.END_DATE;
import static io.coseal.signer.pkcs11.AttributeType.EXTRACTABLE;
import static io.coseal.signer.pkcs11.AttributeType.ID;
import static io.coseal.signer.pkcs11.AttributeType.ISSUER;
import static io.coseal.signer.pkcs11.AttributeType.KEY_GEN_MECHANISM;
import static io.coseal.signer.pkcs11.AttributeType.KEY_TYPE;
import static io.coseal.signer.pkcs11.AttributeType.LABEL;
import static io.coseal.signer.pkcs11.AttributeType.LOCAL;
import static io.coseal.signer.pkcs11.AttributeType.MODIFIABLE;
import static io.coseal.signer.pkcs11.AttributeType.NEVER_EXTRACTABLE;
import static io.coseal.signer.pkcs11.AttributeType.PARAMETER_SET;
import static io.coseal.signer.pkcs11.AttributeType.PRIVATE;
import static io.coseal.signer.pkcs11.AttributeType.PUBLIC_KEY_INFO;
import static io.coseal.signer.pkcs11.AttributeType.SEED;
import static io.coseal.signer.pkcs11.AttributeType.SENSITIVE;
import static io.coseal.signer.pkcs11.AttributeType.SERIAL_NUMBER;
import static io.coseal.signer.pkcs11.AttributeType.SIGN;
import static io.coseal.signer.pkcs11.AttributeType.SIGN_RECOVER;
import static io.coseal.signer.pkcs11.AttributeType.START_DATE;
import static io.coseal.signer.pkcs11.AttributeType.SUBJECT;
import static io.coseal.signer.pkcs11.AttributeType.TOKEN;
import static io.coseal.signer.pkcs11.AttributeType.TRUSTED;
import static io.coseal.signer.pkcs11.AttributeType.UNWRAP;
import static io.coseal.signer.pkcs11.AttributeType.VALUE;
import static io.coseal.signer.pkcs11.AttributeType.VERIFY;
import static io.coseal.signer.pkcs11.AttributeType.VERIFY_RECOVER;
import static io.coseal.signer.pkcs11.AttributeType.WRAP;
import static io.coseal.signer.pkcs11.AttributeType.WRAP_WITH_TRUSTED;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.signer.x509.Certificates;
import io.coseal.wire.Bytes;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.x509.Der;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.cert.X509CertificateHolder;

/**
 * A key, a certificate or the token's profile, as PKCS#11 shows it.
 *
 * @param handle follows from what the object is, so that it outlasts a restart of the agent
 * @param key empty unless it is one of the cluster's keys
 */
record TokenObject(long handle, Template attributes, Optional<KeyRecord> key) {
    private static final long CKO_CERTIFICATE = 1;
    private static final long CKO_PUBLIC_KEY = 2;
    private static final long CKO_PRIVATE_KEY = 3;
    private static final long CKC_X_509 = 0;
    private static final long CKK_ML_DSA = 0x4a;
    private static final long CKM_ML_DSA_KEY_PAIR_GEN = 0x1c;
    private static final long CKM_ML_DSA = 0x1d;
    private static final long UNAVAILABLE = -1;
    private static final long CKO_PROFILE = 9;
    private static final long CKP_PUBLIC_CERTIFICATES_TOKEN = 4;

    /** Says that certificates can be read before a login. Without it certutil asks for the PIN where it cannot. */
    static final TokenObject PROFILE = new TokenObject(
            handleOf("profile"),
            Template.EMPTY
                    .with(CLASS, CKO_PROFILE)
                    .with(AttributeType.PROFILE_ID, CKP_PUBLIC_CERTIFICATES_TOKEN)
                    .withFlags(true, TOKEN)
                    .withFlags(false, PRIVATE, MODIFIABLE, DESTROYABLE),
            Optional.empty());

    /** CKP_ML_DSA_44, _65 and _87. */
    static long parameterSetOf(Algorithm algorithm) {
        return switch (algorithm) {
            case ML_DSA_44 -> 1;
            case ML_DSA_65 -> 2;
            case ML_DSA_87 -> 3;
        };
    }

    static TokenObject publicKey(KeyRecord key) {
        return ofKey(
                key,
                CKO_PUBLIC_KEY,
                Template.EMPTY
                        .with(VALUE, rawOf(key))
                        .withFlags(true, VERIFY)
                        .withFlags(false, PRIVATE, TRUSTED, ENCRYPT, VERIFY_RECOVER, WRAP, ENCAPSULATE));
    }

    static TokenObject privateKey(KeyRecord key) {
        return ofKey(
                key,
                CKO_PRIVATE_KEY,
                Template.EMPTY
                        .withFlags(true, PRIVATE, SIGN, SENSITIVE)
                        .withFlags(!key.imported(), ALWAYS_SENSITIVE, NEVER_EXTRACTABLE)
                        .withFlags(
                                false,
                                EXTRACTABLE,
                                ALWAYS_AUTHENTICATE,
                                WRAP_WITH_TRUSTED,
                                DECRYPT,
                                SIGN_RECOVER,
                                UNWRAP,
                                DECAPSULATE));
    }

    static boolean describesCertificate(Template template) {
        return template.has(CLASS, CKO_CERTIFICATE);
    }

    static TokenObject certificate(Bytes der) {
        X509CertificateHolder certificate = Certificates.read(der.toArray()).get(0);
        Template attributes = Template.EMPTY
                .with(CLASS, CKO_CERTIFICATE)
                .with(CERTIFICATE_TYPE, CKC_X_509)
                .with(CERTIFICATE_CATEGORY, 0)
                .with(VALUE, der)
                .with(LABEL, Bytes.EMPTY)
                .with(
                        ID,
                        idOf(Bytes.of(certificate
                                .getSubjectPublicKeyInfo()
                                .getPublicKeyData()
                                .getBytes())))
                .with(SUBJECT, Bytes.of(Der.encode(certificate.getSubject())))
                .with(ISSUER, Bytes.of(Der.encode(certificate.getIssuer())))
                .with(
                        SERIAL_NUMBER,
                        Bytes.of(Der.encode(certificate.toASN1Structure().getSerialNumber())))
                .withFlags(true, TOKEN, MODIFIABLE, DESTROYABLE)
                .withFlags(false, PRIVATE, TRUSTED, COPYABLE);
        return new TokenObject(handleOf(CKO_CERTIFICATE + " " + der), attributes, Optional.empty());
    }

    boolean isPrivate() {
        return attributes.isSet(PRIVATE);
    }

    /** What a client may choose of it. A key's label is its name. */
    Template changeableIn(Template given) {
        return key.isPresent() ? given.only(ID, SUBJECT) : given.only(ID, LABEL);
    }

    TokenObject with(Template chosen) {
        return new TokenObject(handle, attributes.with(changeableIn(chosen)), key);
    }

    /** Why an attribute has no value here. */
    ReturnValue absenceOf(long type) {
        return isPrivate() && (type == VALUE.number() || type == SEED.number())
                ? ReturnValue.ATTRIBUTE_SENSITIVE
                : ReturnValue.ATTRIBUTE_TYPE_INVALID;
    }

    private static TokenObject ofKey(KeyRecord key, long objectClass, Template own) {
        Template attributes = own.with(CLASS, objectClass)
                .with(KEY_TYPE, CKK_ML_DSA)
                .with(PARAMETER_SET, parameterSetOf(key.spec().algorithm()))
                .with(LABEL, Bytes.of(key.name().getBytes(UTF_8)))
                .with(ID, idOf(rawOf(key)))
                .with(SUBJECT, Bytes.EMPTY)
                .with(START_DATE, Bytes.EMPTY)
                .with(END_DATE, Bytes.EMPTY)
                .with(PUBLIC_KEY_INFO, key.publicKey())
                .with(ALLOWED_MECHANISMS, CKM_ML_DSA)
                .with(KEY_GEN_MECHANISM, key.imported() ? UNAVAILABLE : CKM_ML_DSA_KEY_PAIR_GEN)
                .withFlags(!key.imported(), LOCAL)
                .withFlags(true, TOKEN, MODIFIABLE)
                .withFlags(false, COPYABLE, DESTROYABLE, DERIVE);
        return new TokenObject(
                handleOf(objectClass + " " + key.name() + " " + key.publicKey()), attributes, Optional.of(key));
    }

    private static Bytes rawOf(KeyRecord key) {
        return Bytes.of(SubjectPublicKeyInfo.getInstance(key.publicKey().toArray())
                .getPublicKeyData()
                .getOctets());
    }

    /** As NSS makes it, which finds a certificate's key by this. */
    private static Bytes idOf(Bytes rawKey) {
        return Bytes.digestOf("SHA-1", rawKey.toArray());
    }

    /** Positive, since 0 is no handle and some clients hold one as a signed number. */
    private static long handleOf(String identity) {
        return ByteBuffer.wrap(Bytes.digestOf(identity.getBytes(UTF_8)).toArray())
                                .getLong()
                        >>> 1
                | 1;
    }
}
