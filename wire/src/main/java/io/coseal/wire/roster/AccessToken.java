package io.coseal.wire.roster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.policy.Credential;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The bearer token of the service's API: a signed {@link Statement.Login}, in a form that fits a header. */
public final class AccessToken {
    public static final Duration LONGEST = Duration.ofHours(1);

    private AccessToken() {}

    /** @param readOnly for a browser, where a token is more easily lost */
    public static String issue(Identity caller, Roster roster, Instant expires, boolean readOnly) {
        Signed login = caller.sign(new Statement.Login(roster.cluster(), expires, readOnly));
        byte[] signature = login.endorsements().get(0).signature().toArray();
        return Stream.of(caller.name().getBytes(UTF_8), login.statement().toArray(), signature)
                .map(Base64.getUrlEncoder().withoutPadding()::encodeToString)
                .collect(joining("."));
    }

    /**
     * @param credentials finds one by its name, for a name that the roster lacks
     * @param toChange whether the request would change anything
     */
    public static PublicIdentity verify(
            String token,
            Roster roster,
            Function<String, Optional<Credential>> credentials,
            boolean toChange,
            Instant now) {
        try {
            List<byte[]> parts = Arrays.stream(token.split("\\.", 3))
                    .map(Base64.getUrlDecoder()::decode)
                    .toList();
            Signed login = new Signed(
                    Bytes.of(parts.get(1)),
                    List.of(new Signed.Endorsement(new String(parts.get(0), UTF_8), Bytes.of(parts.get(2)))));
            String name = login.endorsements().get(0).signer();
            Optional<Credential> credential = roster.current().memberNamed(name).isPresent()
                    ? Optional.empty()
                    : credentials.apply(name).filter(found -> login.isSignedBy(found.identity()));
            credential.ifPresent(found -> found.requireMayUse(found.cas(), now));
            PublicIdentity caller =
                    credential.map(Credential::identity).orElseGet(() -> roster.callerOrCustodianOf(login));
            Statement.Login terms = roster.read(login, Statement.Login.class);
            Statement.requireUnexpired("token", terms.expires(), LONGEST, now);
            if (terms.readOnly() && toChange) {
                throw Problem.REFUSED.because("this token is only for reading. Get another from 'coseal token'.");
            }
            return caller;
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw Problem.UNAUTHENTICATED.because("the token is malformed. Get one from 'coseal token'.", e);
        } catch (CosealException e) {
            throw Problem.UNAUTHENTICATED.because(e.getMessage(), e);
        }
    }
}
