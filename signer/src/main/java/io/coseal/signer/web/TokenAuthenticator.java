package io.coseal.signer.web;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.coseal.signer.ca.Principal;
import io.coseal.signer.store.SettingRepository;
import io.coseal.wire.CosealException;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.policy.Credential;
import io.coseal.wire.roster.AccessToken;
import io.coseal.wire.roster.Roster;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Clock;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.http.HttpHeaders;
import org.springframework.security.authentication.AuthenticationManager;
import org.springframework.security.authentication.AuthenticationServiceException;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.web.authentication.preauth.PreAuthenticatedAuthenticationToken;
import org.springframework.stereotype.Component;

/** Turns a bearer token from someone in the roster, or from a credential, into a {@link Principal}. */
@Component
final class TokenAuthenticator implements AuthenticationManager {
    /** Everyone in the roster has it but the custodians. */
    static final String CALLER = "caller";

    static final String CUSTODIAN = "custodian";
    static final String CREDENTIAL = "credential";

    private static final String SCHEME = "Bearer ";

    private record Claim(String token, boolean toChange, int generation, long second) {}

    /** A token is verified once a second, so that turning away a flood costs little. */
    private final Map<Claim, PublicIdentity> verified = new ConcurrentHashMap<>();

    private final Roster roster;
    private final SettingRepository settings;
    private final Clock clock;

    TokenAuthenticator(Roster roster, SettingRepository settings, Clock clock) {
        this.settings = settings;
        this.roster = roster;
        this.clock = clock;
    }

    @Nullable
    Authentication claimIn(HttpServletRequest request) {
        String header = requireNonNullElse(request.getHeader(HttpHeaders.AUTHORIZATION), "");
        if (!header.regionMatches(true, 0, SCHEME, 0, SCHEME.length())) {
            return null;
        }
        String token = header.substring(SCHEME.length()).strip();
        boolean toChange = !request.getMethod().equals("GET");
        return new PreAuthenticatedAuthenticationToken(
                "",
                new Claim(token, toChange, roster.generation(), clock.instant().getEpochSecond()));
    }

    @Override
    public Authentication authenticate(Authentication claimed) {
        Claim claim = (Claim) requireNonNull(claimed.getCredentials());
        verified.keySet().removeIf(earlier -> earlier.second < claim.second);
        PublicIdentity holder = verified.computeIfAbsent(claim, this::verify);
        if (roster.current().members().contains(holder)) {
            String authority = roster.callers().contains(holder) ? CALLER : CUSTODIAN;
            return authenticated(new Principal(holder.name(), roster.isAdministrator(holder)), authority);
        }
        // Looked up each time, so that a removal counts at once.
        Credential credential = credential(holder.name())
                .filter(found -> found.identity().equals(holder))
                .orElseThrow(() -> new BadCredentialsException("credential " + holder.name() + " has been removed"));
        return authenticated(new Principal(holder.name(), false, Optional.of(credential)), CREDENTIAL);
    }

    private static Authentication authenticated(Principal principal, String authority) {
        return new PreAuthenticatedAuthenticationToken(principal, null, AuthorityUtils.createAuthorityList(authority));
    }

    private Optional<Credential> credential(String name) {
        try {
            return settings.credential(name);
        } catch (DataAccessException e) {
            throw new AuthenticationServiceException("the service cannot use its database. Try again later.", e);
        }
    }

    private PublicIdentity verify(Claim claim) {
        try {
            return AccessToken.verify(claim.token, roster, this::credential, claim.toChange, clock.instant());
        } catch (CosealException e) {
            throw new BadCredentialsException(e.getMessage(), e);
        }
    }
}
