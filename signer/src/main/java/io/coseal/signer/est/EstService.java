package io.coseal.signer.est;

import io.coseal.signer.api.CaApi;
import io.coseal.signer.ca.CaRegistry;
import io.coseal.signer.ca.CaSettings;
import io.coseal.signer.ca.IssuanceRequest;
import io.coseal.signer.ca.IssuanceService;
import io.coseal.signer.ca.Principal;
import io.coseal.signer.store.SettingRepository;
import io.coseal.signer.x509.Applicant;
import io.coseal.signer.x509.CertificateRequests;
import io.coseal.signer.x509.Certificates;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.policy.Credential;
import io.coseal.wire.policy.ProfileTerms;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.CertificateOrder;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.Names;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cms.CMSAbsentContent;
import org.bouncycastle.cms.CMSException;
import org.bouncycastle.cms.CMSSignedDataGenerator;
import org.bouncycastle.util.CollectionStore;
import org.springframework.stereotype.Component;

/** RFC 7030 §4.1 and §4.2. Each result is a certs-only CMS message, in DER. */
@Component
public record EstService(
        CaRegistry cas, SettingRepository settings, EstUsers users, IssuanceService issuance, Roster roster) {
    /** The CA that a URL's label names. Without a label, the only one that serves EST. */
    public String caAt(Optional<String> label) {
        List<String> serving = label.map(ca -> Stream.of(cas.current(ca).ca()))
                .orElseGet(() -> cas.all().stream().map(CaApi.Authority::name))
                .filter(settings::servesEst)
                .toList();
        if (serving.size() != 1) {
            throw Problem.NOT_FOUND.because(
                    "name a CA that serves EST, as in /.well-known/est/NAME/cacerts. See 'coseal est enable'.");
        }
        return serving.get(0);
    }

    /** §4.1.3: the chain, and the links between the keys of a root that has rolled over here. */
    public Bytes caCertificates(String ca) {
        List<X509CertificateHolder> chain = cas.current(ca).authority().certificates();
        X500Name root = chain.get(chain.size() - 1).getSubject();
        Stream<X509CertificateHolder> links = cas.all().stream()
                .filter(each ->
                        !each.chain().isEmpty() && Names.same(each.certificate().getSubject(), root))
                .flatMap(each -> issuance.repository().unrevokedCaSerials(each.name()).stream()
                        .map(serial -> issuance.issued().get(each.name(), serial)))
                .filter(found -> found.summary().status() == CaApi.Status.VALID)
                .map(found -> Certificates.read(
                                found.certificate().orElseThrow().toArray())
                        .get(0))
                .filter(found -> Names.same(found.getSubject(), root) && !Certificates.isSelfSigned(found));
        return certsOnly(Stream.concat(chain.stream(), links).distinct().toList());
    }

    /** @param file a PKCS#10 request */
    public Bytes enrol(String ca, EstUsers.User user, byte[] file) {
        Credential scope = user.credential();
        Optional<ProfileTerms> terms = scope.profiles().stream().findFirst();
        CaApi.IssueOrder wanted = new CaApi.IssueOrder(
                CertificateRequests.extract(file).toString(), terms.map(ProfileTerms::name), Optional.empty());
        String address = cas.current(ca).address();
        CaSettings shared = issuance.settings();
        CertificateOrder order = wanted.toOrder(
                roster.cluster(),
                ca,
                name -> shared.profiles().find(name).map(profile -> profile.termsAt(shared.publicUrl(), address)),
                cas.clock().instant());
        CaApi.Detail issued = issuance.issue(
                new IssuanceRequest(
                        ca, wanted.withOrder(Optional.of(user.identity().sign(order))), Optional.empty()),
                new Principal(scope.name(), false, Optional.of(scope)));
        return certsOnly(Certificates.read(issued.certificate().orElseThrow().toArray()));
    }

    /** §4.2.2. A certificate stands for one device and not for its user's whole scope, so it gets only its own names. */
    public Bytes renew(String ca, X509CertificateHolder current, byte[] file) {
        EstUsers.User user = issuance.issued()
                .find(ca, current)
                .filter(known -> known.status() == CaApi.Status.VALID)
                .flatMap(CaApi.Summary::caller)
                .flatMap(users::find)
                .orElseThrow(
                        () -> Problem.UNAUTHENTICATED.because(
                                "the client's certificate is not a valid one that an EST user of this CA enrolled. Give a password."));
        Applicant held = Applicant.of(current);
        Applicant wanted = CertificateRequests.read(file);
        if (!Names.same(held.subject(), wanted.subject()) || !held.names().containsAll(wanted.names())) {
            throw Problem.REFUSED.because(
                    "the request must have the subject and the names of the client's certificate. For others, give a password.");
        }
        return enrol(ca, user, file);
    }

    private static Bytes certsOnly(List<X509CertificateHolder> certificates) {
        try {
            CMSSignedDataGenerator message = new CMSSignedDataGenerator();
            message.addCertificates(new CollectionStore<>(certificates));
            return Bytes.of(Der.encode(message.generate(new CMSAbsentContent()).toASN1Structure()));
        } catch (CMSException e) {
            throw new IllegalStateException(e);
        }
    }
}
