package io.coseal.node.acme;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.json.Json;
import java.security.Key;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import javax.crypto.SecretKey;
import org.jose4j.json.JsonUtil;
import org.jose4j.json.internal.json_simple.JSONValue;
import org.jose4j.jwa.AlgorithmConstraints;
import org.jose4j.jws.JsonWebSignature;
import org.jose4j.lang.JoseException;
import org.jspecify.annotations.Nullable;

/** A JSON Web Signature as RFC 8555 §6.2 allows it. Nothing in it counts before its signature has been verified. */
public final class Jws {
    public static final List<String> ALGORITHMS = List.of("RS256", "ES256", "ES384", "ES512", "EdDSA");
    public static final int LARGEST = 64 << 10;

    private static final List<String> MACS = List.of("HS256", "HS384", "HS512");

    private final String compact;
    private final JsonWebSignature parsed = new JsonWebSignature();

    private Jws(String compact) {
        this.compact = compact;
    }

    public static Jws parse(String compact) {
        if (compact.length() > LARGEST || !compact.matches("[\\w-]++\\.[\\w-]*+\\.[\\w-]*+")) {
            throw Problem.INVALID.because("the JWS is not in base64url without padding, or is over 64 KiB");
        }
        Jws jws = new Jws(compact);
        try {
            Json.requireValid(
                    new String(Base64.getUrlDecoder().decode(compact.substring(0, compact.indexOf('.'))), UTF_8));
            jws.parsed.setCompactSerialization(compact);
        } catch (JoseException | RuntimeException e) {
            throw Problem.INVALID.because("the JWS's protected header is not a JSON object", e);
        }
        if (jws.has("crit") || jws.has("b64")) {
            throw Problem.INVALID.because("ACME allows no extension of JWS");
        }
        return jws;
    }

    /** From the flattened JSON form, which clients send. */
    public static Jws parseFlattened(String json) {
        Map<String, Object> members = membersOf(json);
        if (!members.keySet().equals(Set.of("protected", "payload", "signature"))
                || !members.values().stream().allMatch(String.class::isInstance)) {
            throw Problem.INVALID.because("a JWS has just the members protected, payload and signature");
        }
        return parse(members.get("protected") + "." + members.get("payload") + "." + members.get("signature"));
    }

    public String compact() {
        return compact;
    }

    /** Of all but the signature, which anyone can change into another that is valid. */
    public Bytes digest() {
        return Bytes.digestOf(compact.substring(0, compact.lastIndexOf('.')).getBytes(US_ASCII));
    }

    public boolean has(String header) {
        return parsed.getObjectHeader(header) != null;
    }

    /** Empty text if it has no such header. */
    public String header(String name) {
        return parsed.getObjectHeader(name) instanceof String text ? text : "";
    }

    public AccountKey embeddedKey() {
        return AccountKey.parse(objectAsJson(parsed.getObjectHeader("jwk"))
                .orElseThrow(() -> Problem.INVALID.because("the JWS has no jwk header")));
    }

    public boolean isSignedBy(AccountKey key) {
        return verifies(key.publicKey(), ALGORITHMS);
    }

    public boolean hasMacOf(SecretKey key) {
        return verifies(key, MACS);
    }

    public String payload() {
        return parsed.getUnverifiedPayload();
    }

    public <T> T payload(Class<T> type) {
        return Json.readIgnoringUnknown(parsed.getUnverifiedPayloadBytes(), type);
    }

    /** The JSON of an object in the payload, such as a JWK or another JWS. */
    public Optional<String> payloadMember(String name) {
        return objectAsJson(membersOf(payload()).get(name));
    }

    private boolean verifies(Key key, List<String> algorithms) {
        parsed.setAlgorithmConstraints(new AlgorithmConstraints(
                AlgorithmConstraints.ConstraintType.PERMIT, algorithms.toArray(String[]::new)));
        parsed.setKey(key);
        try {
            return parsed.verifySignature();
        } catch (JoseException | RuntimeException e) {
            return false;
        }
    }

    private static Map<String, Object> membersOf(String json) {
        Json.requireValid(json);
        try {
            return JsonUtil.parseJson(json);
        } catch (JoseException | RuntimeException e) {
            throw Problem.INVALID.because("a JSON object was expected", e);
        }
    }

    private static Optional<String> objectAsJson(@Nullable Object value) {
        return value instanceof Map<?, ?> members ? Optional.of(JSONValue.toJSONString(members)) : Optional.empty();
    }
}
