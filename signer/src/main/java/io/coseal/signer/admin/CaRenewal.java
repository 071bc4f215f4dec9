package io.coseal.signer.admin;

import io.coseal.client.SignerClient;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.x509.Applicant;
import io.coseal.signer.x509.CertificateBuilder;
import io.coseal.signer.x509.Certificates;
import io.coseal.signer.x509.Lifetime;
import io.coseal.signer.x509.Profile;
import io.coseal.signer.x509.Profiles;
import io.coseal.signer.x509.Validity;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.x509.Names;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.cert.X509CertificateHolder;

/**
 * Extends a CA under its key, or rolls it over to a new one. Its name and its constraints stay. Each step is skipped if an
 * earlier run has done it.
 */
public final class CaRenewal {
    /** @param request whether this is a PKCS#10 request for the CA's outside issuer, and not yet a certificate */
    public record Outcome(Bytes der, boolean request, String key) {}

    private final Proposer proposer;
    private final SignerClient client;
    private final CaClient cas;
    private final Profiles profiles;
    private final String serviceUrl;

    public CaRenewal(Proposer proposer, Profiles profiles, String serviceUrl) {
        this.proposer = proposer;
        this.profiles = profiles;
        this.serviceUrl = serviceUrl;
        client = proposer.client();
        cas = new CaClient(client);
    }

    /** @param lifetime by default that of the certificate which it has */
    public Outcome renew(String name, Optional<Lifetime> lifetime) {
        CaApi.Authority current = renewable(name);
        if (wasJustApproved(current) && isRenewal(current)) {
            return new Outcome(current.chain().get(0), false, current.key());
        }
        return certify(current, client.key(current.key()), CaClient.numberOf(current), lifetime);
    }

    /** @param keyName by default the CA's name and the generation's number. A key that exists is used as it is. */
    public Outcome rollOver(String name, Optional<String> keyName, Optional<Lifetime> lifetime) {
        CaApi.Authority current = renewable(name);
        int number = CaClient.numberOf(current);
        if (number > 1
                && keyName.map(current.key()::equals)
                        .orElseGet(() -> wasJustApproved(current) || lacksLinks(current))) {
            linkBothWays(name);
            return new Outcome(current.chain().get(0), false, current.key());
        }
        KeyRecord next = nextKey(current, keyName.orElse(name + "-" + (number + 1)), number + 1);
        // First, so that those who trust only the old key never meet a certificate that they cannot verify.
        if (Certificates.isSelfSigned(current.certificate())) {
            link(current, Applicant.ofCa(current.certificate()).withKey(next.publicKey()), current.certificate());
        }
        Outcome outcome = certify(current, next, number + 1, lifetime);
        linkBothWays(name);
        return outcome;
    }

    /** The certificates by which a root's keys vouch for each other, as far as they are still valid. */
    public static List<X509CertificateHolder> linksOf(CaClient cas, String name) {
        List<X509CertificateHolder> own = cas.verifiedGenerations(name).stream()
                .map(each -> each.authority().certificate())
                .toList();
        return caCertificatesOf(cas, name, own.get(own.size() - 1).getSubject(), Optional.of(CaApi.Status.VALID))
                .filter(link -> Names.same(link.getSubject(), link.getIssuer()) && !Certificates.isSelfSigned(link))
                .filter(link -> own.stream().anyMatch(issuer -> Certificates.isIssuedBy(link, issuer)))
                .toList();
    }

    private CaApi.Authority renewable(String name) {
        if (cas.lineage(name).retired()) {
            throw Problem.REFUSED.because("CA " + name + " is retired, and is not renewed. Create another CA.");
        }
        return cas.verified(name);
    }

    /** Where others must approve too, the command is run again afterwards, and must not then renew once more. */
    private boolean wasJustApproved(CaApi.Authority current) {
        boolean waited = client.roster().quorum() > 1
                || client.key(current.key()).spec().trust().isOffline();
        return waited
                && current.charter().isSignedBy(client.identity().publicPart())
                && current.charter().unverified(Proposal.class).expires().isAfter(client.now());
    }

    /** Whether the generation had another certificate before this one. Its own key signed that, or its parent's. */
    private boolean isRenewal(CaApi.Authority current) {
        X509CertificateHolder own = current.certificate();
        Optional<String> issuer = Certificates.isSelfSigned(own)
                ? Optional.of(current.name())
                : parentOf(own).map(CaApi.Authority::name);
        return current.charter().unverified(Proposal.class).act() instanceof Act.SignForCa
                && (client.key(current.key()).imported()
                        || issuer.stream()
                                .flatMap(ca -> caCertificatesOf(cas, ca, own.getSubject(), Optional.empty()))
                                .anyMatch(
                                        other -> other.getSubjectPublicKeyInfo().equals(own.getSubjectPublicKeyInfo())
                                                && !other.equals(own)
                                                && Certificates.isSelfSigned(other) == Certificates.isSelfSigned(own)));
    }

    private static Stream<X509CertificateHolder> caCertificatesOf(
            CaClient cas, String issuer, X500Name subject, Optional<CaApi.Status> status) {
        return cas
                .search(
                        issuer,
                        new CaApi.Filter(
                                Optional.empty(), Optional.of(Names.format(subject)), status, Optional.empty()))
                .stream()
                .filter(CaApi.Summary::isForCa)
                .flatMap(found -> cas.certificate(issuer, found.serial()).certificate().stream())
                .map(der -> Certificates.read(der.toArray()).get(0));
    }

    private boolean lacksLinks(CaApi.Authority current) {
        return Certificates.isSelfSigned(current.certificate())
                && previous(current.name())
                        .filter(old -> !hasLink(current, old.certificate().getSubjectPublicKeyInfo()))
                        .isPresent();
    }

    /** The generation before the current one, if it is a root's that is still valid. */
    private Optional<CaApi.Authority> previous(String name) {
        List<CaApi.Generation> all = cas.verifiedGenerations(name);
        return all.stream()
                .limit(all.size() - 1L)
                .reduce((older, newer) -> newer)
                .filter(old -> !old.keyDeleted())
                .map(CaApi.Generation::authority)
                .filter(old -> Certificates.isSelfSigned(old.certificate()) && isUnexpired(old.certificate()));
    }

    private void linkBothWays(String name) {
        previous(name).ifPresent(old -> link(cas.verified(name), Applicant.ofCa(old.certificate()), old.certificate()));
    }

    /** RFC 4210 §4.4. Both links end when the old root does. */
    private void link(CaApi.Authority issuer, Applicant subject, X509CertificateHolder oldRoot) {
        if (isUnexpired(oldRoot) && !hasLink(issuer, subject.key())) {
            Lifetime rest = new Lifetime(
                    Duration.between(client.now(), Validity.of(oldRoot).end())
                            .minusMinutes(1)
                            .truncatedTo(ChronoUnit.MINUTES));
            sign(issuer, subject, rest, Optional.empty());
        }
    }

    private boolean hasLink(CaApi.Authority issuer, SubjectPublicKeyInfo key) {
        return linksOf(cas, issuer.name()).stream()
                .anyMatch(link -> link.getSubjectPublicKeyInfo().equals(key)
                        && Certificates.isIssuedBy(link, issuer.certificate()));
    }

    private boolean isUnexpired(X509CertificateHolder certificate) {
        return Validity.of(certificate).end().isAfter(client.now().plus(Statement.CLOCK_SKEW));
    }

    private KeyRecord nextKey(CaApi.Authority current, String name, int number) {
        if (cas.allGenerations()
                .anyMatch(other -> other.key().equals(name)
                        && (!other.chain().isEmpty() || !other.name().equals(current.name())))) {
            throw Problem.CONFLICT.because("key " + name + " belongs to a CA already. Name a new one with --key.");
        }
        KeyRecord old = client.key(current.key());
        Policy policy = new InitialPolicy(profiles, serviceUrl)
                .carriedOver(
                        client.policy(old.name()).orElseThrow(),
                        CaClient.addressOf(current),
                        Act.NewCa.address(current.name(), number));
        Optional<KeyRecord> existing = client.findKey(name);
        if (existing.isEmpty()) {
            return proposer.createKey(name, new Act.CreateKey(old.spec(), old.nodes(), Optional.of(policy)));
        }
        Optional<Policy> own = client.policy(name);
        if (own.isEmpty()) {
            proposer.setPolicy(existing.get(), policy);
        } else if (!Names.same(
                Names.parse(own.get().issuer()), current.certificate().getSubject())) {
            throw Problem.CONFLICT.because(
                    "key " + name + " exists, and signs in another name. Name a new one with --key.");
        }
        return existing.get();
    }

    private Outcome certify(CaApi.Authority current, KeyRecord key, int number, Optional<Lifetime> wanted) {
        X509CertificateHolder old = current.certificate();
        Applicant applicant = key.name().equals(current.key())
                ? Applicant.ofCa(old)
                : Applicant.ofCa(old).withKey(key.publicKey());
        Optional<Act.NewCa> newCa = Optional.of(Act.NewCa.of(current.name(), key.name(), number));
        Lifetime lifetime =
                wanted.orElseGet(() -> Lifetime.ofDays(Lifetime.of(old).days()));
        Bytes made;
        if (Certificates.isSelfSigned(old)) {
            CertificateBuilder builder =
                    new CertificateBuilder(current.name(), key.spec().algorithm(), List.of(), serviceUrl);
            made = proposer.signForCa(
                    key,
                    builder.draft(applicant, profile(), lifetime, client.now()).tbs(),
                    newCa);
        } else {
            Optional<CaApi.Authority> parent = parentOf(old);
            if (parent.isEmpty()) {
                return new Outcome(
                        proposer.signForCa(key, CertificateBuilder.request(applicant, profile()), newCa),
                        true,
                        key.name());
            }
            made = sign(parent.get(), applicant, lifetime, newCa);
        }
        // The nodes remember the last installation, and only another one replaces it.
        if (cas.hasHadAnInstallation(current.name())) {
            cas.install(current.name(), cas.authority(current.name()).certificates());
        }
        return new Outcome(made, false, key.name());
    }

    /** Its current generation, whichever one signed the certificate. */
    private Optional<CaApi.Authority> parentOf(X509CertificateHolder certificate) {
        return cas.allGenerations()
                .filter(other -> !other.chain().isEmpty() && Certificates.isIssuedBy(certificate, other.certificate()))
                .findFirst()
                .map(parent -> cas.verified(parent.name()));
    }

    private Bytes sign(CaApi.Authority issuer, Applicant applicant, Lifetime lifetime, Optional<Act.NewCa> newCa) {
        return new CaSetup(proposer, profiles, serviceUrl).certify(issuer, applicant, profile(), lifetime, newCa);
    }

    /** Only its usages and addresses, so that the constraints come from the old certificate alone. */
    private Profile profile() {
        return profiles.find("intermediate")
                .orElseGet(() -> Profiles.builtIn().named("intermediate"))
                .unconstrained();
    }
}
