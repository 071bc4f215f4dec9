package io.coseal.signer.admin;

import io.coseal.client.SignerClient;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.x509.Applicant;
import io.coseal.signer.x509.CaConstraints;
import io.coseal.signer.x509.CertificateBuilder;
import io.coseal.signer.x509.Certificates;
import io.coseal.signer.x509.ChainConstraints;
import io.coseal.signer.x509.InheritedCrl;
import io.coseal.signer.x509.Lifetime;
import io.coseal.signer.x509.Profile;
import io.coseal.signer.x509.Profiles;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.policy.Proof;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.x509.Names;
import io.coseal.wire.x509.ToBeSigned;
import java.util.List;
import java.util.Optional;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.cert.X509CertificateHolder;

/** Makes CAs. What is signed is drafted here, so that the service has no say in it. */
public final class CaSetup {
    /**
     * @param key an existing key, or the name for a new one
     * @param newKey what to make if there is no such key; empty if it must exist
     * @param policy in place of the key's own, or of the standard one
     * @param proof in place of the policy's
     */
    public record Plan(
            String name,
            X500Name subject,
            Profile profile,
            String key,
            Optional<Act.CreateKey> newKey,
            Optional<Policy> policy,
            Optional<Proof> proof) {}

    private final Proposer proposer;
    private final SignerClient client;
    private final CaClient cas;
    private final String serviceUrl;
    private final InitialPolicy firstPolicy;

    public CaSetup(Proposer proposer, Profiles profiles, String serviceUrl) {
        this.proposer = proposer;
        this.serviceUrl = serviceUrl;
        firstPolicy = new InitialPolicy(profiles, serviceUrl);
        client = proposer.client();
        cas = new CaClient(client);
    }

    /** Gives the root's certificate. */
    public Bytes root(Plan plan) {
        KeyRecord key = keyFor(plan, List.of());
        CertificateBuilder builder =
                new CertificateBuilder(plan.name, key.spec().algorithm(), List.of(), serviceUrl);
        ToBeSigned.Cert draft = builder.draft(applicant(plan, key), plan.profile, client.now());
        return proposer.signForCa(key, draft.tbs(), newCa(plan));
    }

    public Bytes intermediate(Plan plan, String parent) {
        CaApi.Authority above = cas.verified(parent);
        if (cas.lineage(parent).retired()) {
            throw Problem.REFUSED.because("CA " + parent + " is retired, and only revokes. Choose another parent.");
        }
        if (Names.same(above.certificate().getSubject(), plan.subject)) {
            throw Problem.INVALID.because("a CA needs a subject other than its parent's");
        }
        // Before the key is made, so that a refusal leaves nothing behind.
        CaConstraints.requireWithin(above.certificates(), plan.subject, List.of(), true);
        return certify(
                above,
                applicant(plan, keyFor(plan, above.certificates())),
                plan.profile,
                Lifetime.ofDays(plan.profile.days()),
                newCa(plan));
    }

    /** Gives a PKCS#10 request for an outside CA. */
    public Bytes request(Plan plan) {
        KeyRecord key = keyFor(plan, List.of());
        return proposer.signForCa(key, CertificateBuilder.request(applicant(plan, key), plan.profile), newCa(plan));
    }

    /**
     * Carries on a CA whose key has been imported.
     *
     * @param lastCrl its entries stay revoked
     */
    public void adopt(
            String name,
            String keyName,
            List<X509CertificateHolder> certificates,
            Optional<Bytes> lastCrl,
            Optional<Proof> proof) {
        KeyRecord key = client.key(keyName);
        List<X509CertificateHolder> chain = Certificates.chain(key, certificates);
        Certificates.requireUsableCa(chain.get(0), client.now());
        lastCrl.ifPresent(crl -> InheritedCrl.read(crl, chain.get(0)));
        boolean exists = existsWith(name, keyName);
        X500Name subject = chain.get(0).getSubject();
        Optional<Policy> own =
                client.policy(keyName).filter(policy -> Names.same(Names.parse(policy.issuer()), subject));
        Policy wanted = own.orElseGet(() -> firstPolicy.of(
                        name, subject, ChainConstraints.of(chain), Certificates.policyOids(chain.get(0)), false))
                .with(proof);
        if (!own.equals(Optional.of(wanted))) {
            proposer.setPolicy(key, wanted);
        }
        if (!exists) {
            lastCrl.ifPresent(crl -> cas.stageCrl(keyName, crl));
        }
        proposer.adopt(
                key,
                new Act.AdoptCa(name, chain.stream().map(Certificates::encode).toList()));
        // The nodes remember the last installation, and only another one replaces it.
        if (cas.hasHadAnInstallation(name)) {
            cas.install(name, chain);
        } else {
            cas.verified(name);
        }
        if (exists) {
            lastCrl.ifPresent(crl -> cas.inherit(name, crl));
        }
    }

    public Bytes certifyOutside(String ca, Applicant applicant, Profile profile) {
        return certify(cas.verified(ca), applicant, profile, Lifetime.ofDays(profile.days()), Optional.empty());
    }

    Bytes certify(
            CaApi.Authority issuer,
            Applicant applicant,
            Profile profile,
            Lifetime lifetime,
            Optional<Act.NewCa> newCa) {
        KeyRecord key = client.key(issuer.key());

        CertificateBuilder builder = new CertificateBuilder(
                CaClient.addressOf(issuer), key.spec().algorithm(), issuer.certificates(), serviceUrl);
        // A CA whose key custodians hold has no OCSP responder to point to.
        Profile fitting = key.spec().trust().isOffline() ? profile.withoutOcsp() : profile;
        return proposer.signForCa(
                key, builder.draft(applicant, fitting, lifetime, client.now()).tbs(), newCa);
    }

    /** Each step is skipped if an earlier run has done it. */
    private KeyRecord keyFor(Plan plan, List<X509CertificateHolder> above) {
        Text.requireName("a CA", plan.name);
        // Before the key is made, so that a refusal leaves nothing behind.
        CertificateBuilder.requireSubject(plan.subject);
        for (CaApi.Authority existing : cas.authorities()) {
            boolean unfinished = existing.chain().isEmpty()
                    && existing.name().equals(plan.name)
                    && existing.key().equals(plan.key);
            if (!unfinished && existing.name().equals(plan.name)) {
                throw Problem.CONFLICT.because("CA " + plan.name + " exists. Choose another name.");
            }
            if (!unfinished && existing.key().equals(plan.key)) {
                throw Problem.CONFLICT.because(
                        "key " + plan.key + " belongs to CA " + existing.name() + ". Choose another with --key.");
            }
        }
        KeySpec spec = plan.newKey.isPresent()
                ? plan.newKey.get().spec()
                : client.key(plan.key).spec();
        List<String> oids = plan.profile.policies().orElse(List.of());
        Policy wanted = plan.policy
                .orElseGet(() -> firstPolicy.of(
                        plan.name,
                        plan.subject,
                        ChainConstraints.of(above).below(plan.profile),
                        oids,
                        spec.trust().isOffline()))
                .with(plan.proof);
        if (!signsAs(wanted, plan)) {
            throw Problem.INVALID.because(
                    "the policy's \"issuer\" must be the CA's subject, " + Text.brief(Names.format(plan.subject)));
        }
        if (plan.newKey.isPresent() && client.findKey(plan.key).isEmpty()) {
            Act.CreateKey order = plan.newKey.get();
            return proposer.createKey(plan.key, new Act.CreateKey(order.spec(), order.nodes(), Optional.of(wanted)));
        }
        KeyRecord key = client.key(plan.key);
        Optional<Policy> current = client.policy(key.name());
        boolean ours = current.filter(policy -> signsAs(policy, plan)).isPresent();
        if (key.spec().purpose() != KeySpec.Purpose.CA) {
            throw Problem.INVALID.because("key " + key.name()
                    + " is of purpose raw, so no policy guards it. Name a key of purpose ca with --key.");
        }
        if (plan.newKey
                .filter(order -> !ours || !order.spec().equals(key.spec()))
                .isPresent()) {
            throw Problem.CONFLICT.because(
                    "key " + key.name() + " exists. To use it for this CA, add --key " + key.name() + ".");
        }
        if (!ours || (plan.policy.isPresent() && !plan.policy.equals(current))) {
            proposer.setPolicy(key, wanted);
        } else if (!current.map(own -> own.with(plan.proof)).equals(current)) {
            proposer.setPolicy(key, current.orElseThrow().with(plan.proof));
        } else if (!current.equals(Optional.of(wanted))) {
            proposer.progress()
                    .accept(
                            "warning: key %s keeps the policy that it has. See what that leaves open with 'coseal policy show %1$s'."
                                    .formatted(key.name()));
        }
        return key;
    }

    /** @throws CosealException if the name or the key belongs elsewhere */
    private boolean existsWith(String name, String key) {
        Text.requireName("a CA", name);
        List<CaApi.Authority> related = cas.allGenerations()
                .filter(other -> other.name().equals(name) || other.key().equals(key))
                .toList();
        if (!related.isEmpty()
                && related.stream()
                        .noneMatch(other ->
                                other.name().equals(name) && other.key().equals(key))) {
            throw Problem.CONFLICT.because(
                    "CA " + name + " has another key, or key " + key + " has another CA. See 'coseal ca list'.");
        }
        return related.stream().anyMatch(other -> !other.chain().isEmpty());
    }

    private static boolean signsAs(Policy policy, Plan plan) {
        return Names.same(Names.parse(policy.issuer()), plan.subject);
    }

    private static Applicant applicant(Plan plan, KeyRecord key) {
        return Applicant.of(plan.subject, key.publicKey());
    }

    private static Optional<Act.NewCa> newCa(Plan plan) {
        return Optional.of(new Act.NewCa(plan.name, plan.key));
    }
}
