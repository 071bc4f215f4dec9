package io.coseal.node.acme;

import io.coseal.wire.acme.Identifier;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.Map;
import java.util.stream.Stream;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.pkcs.PKCS10CertificationRequest;
import org.bouncycastle.pkcs.jcajce.JcaPKCS10CertificationRequestBuilder;
import org.jose4j.json.JsonUtil;
import org.jose4j.jwk.PublicJsonWebKey;
import org.jose4j.jws.JsonWebSignature;
import org.jose4j.lang.JoseException;

/** A P-256 key of an ACME client, for its account or for a certificate. */
public record ClientKey(KeyPair pair) {
    public static ClientKey generate() throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
        generator.initialize(256);
        return new ClientKey(generator.generateKeyPair());
    }

    public static String base64(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }

    /** Gives the flattened form. */
    public static String sign(java.security.Key key, Map<String, ?> headers, String payload) throws JoseException {
        JsonWebSignature jws = new JsonWebSignature();
        jws.setAlgorithmHeaderValue("ES256");
        headers.forEach(jws.getHeaders()::setObjectHeaderValue);
        jws.setKey(key);
        jws.setPayload(payload);
        String[] parts = jws.getCompactSerialization().split("\\.", -1);
        return JsonUtil.toJson(Map.of("protected", parts[0], "payload", parts[1], "signature", parts[2]));
    }

    public String sign(Map<String, ?> headers, String payload) throws JoseException {
        return sign(pair.getPrivate(), headers, payload);
    }

    public Map<String, Object> jwk() throws JoseException {
        return JsonUtil.parseJson(
                PublicJsonWebKey.Factory.newPublicJwk(pair.getPublic()).toJson());
    }

    public AccountKey account() throws JoseException {
        return AccountKey.parse(JsonUtil.toJson(jwk()));
    }

    public SubjectPublicKeyInfo info() {
        return SubjectPublicKeyInfo.getInstance(pair.getPublic().getEncoded());
    }

    public PKCS10CertificationRequest request(String subject, String... hosts)
            throws IOException, OperatorCreationException {
        GeneralNames names = new GeneralNames(Stream.of(hosts)
                .map(Identifier::ofHost)
                .map(Identifier::toGeneralName)
                .toArray(GeneralName[]::new));
        return new JcaPKCS10CertificationRequestBuilder(new X500Name(subject), pair.getPublic())
                .addAttribute(
                        PKCSObjectIdentifiers.pkcs_9_at_extensionRequest,
                        new Extensions(Extension.create(Extension.subjectAlternativeName, false, names)))
                .build(new JcaContentSignerBuilder("SHA256withECDSA").build(pair.getPrivate()));
    }

    /** The payload of a request to finalize. */
    public String finalization(String... hosts) throws IOException, OperatorCreationException {
        return JsonUtil.toJson(Map.of("csr", base64(request("", hosts).getEncoded())));
    }
}
