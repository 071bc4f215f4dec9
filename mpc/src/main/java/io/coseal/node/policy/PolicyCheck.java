package io.coseal.node.policy;

import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Text;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.policy.Restrictions;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.x509.NameSyntax;
import io.coseal.wire.x509.Names;
import io.coseal.wire.x509.ToBeSigned;
import java.time.Clock;
import java.util.Optional;
import org.bouncycastle.asn1.ocsp.ResponseData;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.jspecify.annotations.Nullable;

/** One key's policy, with the state that its rate needs. */
public final class PolicyCheck {
    /** Whose signature a request bears. */
    public enum Role {
        REQUESTER,
        SERVICE,
        ADMINISTRATOR,
        /** The service's, for a caller who is no administrator. */
        SERVICE_FOR_REQUESTER;

        boolean mayHaveResponders() {
            return this == SERVICE || this == ADMINISTRATOR;
        }

        boolean isService() {
            return this == SERVICE || this == SERVICE_FOR_REQUESTER;
        }

        public static Role of(PublicIdentity caller, Roster roster) {
            if (roster.isAdministrator(caller)) {
                return ADMINISTRATOR;
            }
            return roster.services().contains(caller) ? SERVICE : REQUESTER;
        }
    }

    private record Rules(
            CertificateRules certificates,
            OidAndUrlRules pointers,
            OidAndUrlRules servicePointers,
            boolean needsCallersProof) {}

    private final Policy policy;
    private final X500Name issuer;
    private final AlgorithmIdentifier algorithm;
    private final SubjectPublicKeyInfo publicKey;

    /** Apart, so that a flood of certificates cannot hold up a revocation. */
    private final RateLimit certificates;

    private final RateLimit statuses;
    private final Clock clock;

    /** Parsed on first use, so that a node can hold, and replace, a policy with rules that it does not know. */
    private @Nullable Rules rules;

    public PolicyCheck(KeyRecord key, Policy policy, Clock clock) {
        this.clock = clock;
        this.policy = policy;
        issuer = Names.parse(policy.issuer());
        algorithm = key.spec().algorithm().identifier();
        publicKey = SubjectPublicKeyInfo.getInstance(key.publicKey().toArray());
        certificates = new RateLimit(policy.signaturesPerMinute(), System::nanoTime);
        statuses = new RateLimit(policy.signaturesPerMinute(), System::nanoTime);
    }

    public static CosealException noPolicy(String key) {
        return PolicyRule.ISSUER.broken("key " + key + " has no policy yet. Give it one with 'coseal ca init --key'"
                + " or 'coseal policy set'.");
    }

    public void requireServes(PublicIdentity requester, Roster roster) {
        requireServes(requester.name(), roster.isAdministrator(requester));
    }

    public void requireServes(String caller, boolean administrator) {
        PolicyRule.REQUESTERS.require(policy.serves(caller, administrator), caller + " may not use this key");
    }

    public X500Name issuer() {
        return issuer;
    }

    public boolean needsCallersProof() {
        return ToBeSigned.refusingMalformed(this::rules).needsCallersProof;
    }

    public static ToBeSigned parse(byte[] message, Bytes context) {
        PolicyRule.FORMAT.require(context.length() == 0, "a ca key signs with an empty context only");
        return ToBeSigned.parse(message);
    }

    /**
     * @param approved whether the administrators approved these very bytes
     * @throws CosealException naming the rule that forbids signing them
     */
    public ToBeSigned admit(ToBeSigned parsed, boolean approved, Role asker) {
        RateLimit rate = ToBeSigned.refusingMalformed(() -> check(parsed, approved, asker, rules()));
        PolicyRule.RATE.require(
                rate.tryAcquire(), "over " + policy.signaturesPerMinute() + " a minute. Try again later.");
        return parsed;
    }

    private synchronized Rules rules() {
        if (rules == null) {
            Restrictions restrictions = policy.restrictions();
            OidAndUrlRules pointers = new OidAndUrlRules(restrictions);
            OidAndUrlRules forService = restrictions.exemptService() ? OidAndUrlRules.NONE : pointers;
            rules = new Rules(
                    new CertificateRules(policy, restrictions), pointers, forService, restrictions.needsCallersProof());
        }
        return rules;
    }

    private RateLimit check(ToBeSigned parsed, boolean approved, Role asker, Rules known) {
        OidAndUrlRules pointers = asker.isService() ? known.servicePointers : known.pointers;
        if (parsed instanceof ToBeSigned.Cert certificate) {
            requireIssuerAndAlgorithm(
                    certificate.tbs().getIssuer(), certificate.tbs().getSignature());
            for (GeneralName name : certificate.alternativeNames()) {
                // A profile of the built-in CA may allow underscores. The lists of names judge them like any letter.
                boolean valid =
                        NameSyntax.isValid(name) || (asker.isService() && NameSyntax.hasOnlyUnderscoresAmiss(name));
                PolicyRule.NAMES.require(valid, NameSyntax.complaint(name));
            }
            if (certificate.isForCa()) {
                PolicyRule.APPROVAL.require(
                        approved, "a CA certificate, or one in the CA's own name, needs the administrators' approval");
            } else {
                known.certificates.check(certificate, asker, clock.instant());
                pointers.check(certificate.tbs().getExtensions(), certificate.serial());
            }
            return certificates;
        }
        if (parsed instanceof ToBeSigned.Request request) {
            PolicyRule.APPROVAL.require(approved, "a certificate request needs the administrators' approval");
            PolicyRule.FORMAT.require(
                    request.tbs().getSubjectPublicKeyInfo().equals(publicKey), "the request is for another key");
            requireIssuer(request.tbs().getSubject());
            return certificates;
        }
        StatusRules status = new StatusRules(policy, publicKey, clock.instant());
        if (parsed instanceof ToBeSigned.Crl crl) {
            requireIssuerAndAlgorithm(crl.head().getIssuer(), crl.head().getSignature());
            status.check(crl);
            pointers.check(crl.head().getExtensions(), "");
        } else {
            ResponseData response = ((ToBeSigned.OcspResponse) parsed).tbs();
            Optional.ofNullable(response.getResponderID().getName()).ifPresent(this::requireIssuer);
            status.check(response);
        }
        return statuses;
    }

    private void requireIssuerAndAlgorithm(X500Name name, AlgorithmIdentifier signature) {
        PolicyRule.FORMAT.require(signature.equals(algorithm), "the signature algorithm is not this key's");
        requireIssuer(name);
    }

    private void requireIssuer(X500Name name) {
        PolicyRule.ISSUER.require(
                Names.same(name, issuer),
                "this key signs as " + Text.brief(policy.issuer()) + ", not " + Text.brief(Names.format(name)));
    }
}
