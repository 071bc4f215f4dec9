package io.coseal.signer.acme;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.coseal.node.acme.Finalization;
import io.coseal.node.acme.OrderId;
import io.coseal.node.policy.AcmeRules;
import io.coseal.signer.acme.AcmeMessages.State;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.ca.CaRegistry;
import io.coseal.signer.ca.IssuanceRequest;
import io.coseal.signer.ca.IssuanceService;
import io.coseal.signer.store.AcmeAccount;
import io.coseal.signer.store.AcmeOrder;
import io.coseal.signer.store.AcmeRepository;
import io.coseal.signer.x509.AlternativeNames;
import io.coseal.signer.x509.CertificateRequests;
import io.coseal.signer.x509.Certificates;
import io.coseal.signer.x509.Pem;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.acme.Identifier;
import io.coseal.wire.policy.Credential;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.policy.ProfileTerms;
import io.coseal.wire.statement.AcmeProof;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.x509.Der;
import java.time.Clock;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.springframework.stereotype.Component;

/** RFC 8555 §7.4. */
@Component
public record AcmeOrders(
        AcmeRepository repository,
        AcmeAuthorizations authorizations,
        IssuanceService issuance,
        AcmeLimits limits,
        Clock clock) {
    static final int MOST_LISTED = 300;

    private record Name(String type, String value) {}

    private record NewOrder(
            List<Name> identifiers, Optional<String> notBefore, Optional<String> notAfter, Optional<String> replaces) {}

    public AcmeMessages.Located<AcmeMessages.OrderObject> create(VerifiedRequest request) {
        AcmeAccount account = request.account();
        NewOrder wanted = request.jws().payload(NewOrder.class);
        if (Stream.of(wanted.notBefore, wanted.notAfter)
                .flatMap(Optional::stream)
                .anyMatch(time -> !time.isEmpty())) {
            throw AcmeError.MALFORMED.because("the CA's profile sets the validity. Leave out notBefore and notAfter.");
        }
        if (wanted.identifiers.isEmpty() || wanted.identifiers.size() > Identifier.MOST_PER_ORDER) {
            throw AcmeError.MALFORMED.because("an order has 1 to " + Identifier.MOST_PER_ORDER + " identifiers");
        }
        CaRegistry cas = issuance.cas();
        cas.requireNotRetired(request.ca());
        Policy policy = cas.signerOf(cas.current(request.ca())).policy().orElseThrow();
        List<Identifier> names = wanted.identifiers.stream()
                .map(name -> allowed(name, policy, request.scope()))
                .distinct()
                .toList();
        wanted.replaces.ifPresent(
                id -> requireReplaceable(CertificateId.parse(id).serial(), account, names));
        limits.take(AcmeLimits.ORDERS, account.id(), 1);
        limits.take(AcmeLimits.NAMES, request.client(), names.size());
        OrderId id = OrderId.generate(clock.instant());
        AcmeOrder order =
                new AcmeOrder(id.toString(), account.id(), id.expires(), names, wanted.replaces, Optional.empty());
        repository.add(order, wanted.replaces.map(CertificateId::parse).map(CertificateId::serial));
        return new AcmeMessages.Located<>(
                describe(request, order).body(), request.urls().of(order), true);
    }

    public AcmeOrder own(VerifiedRequest request, String id) {
        AcmeOrder order = OrderId.parse(id)
                .flatMap(any -> repository.order(id))
                .orElseThrow(() -> Problem.NOT_FOUND.because("there is no such order. Make a new one."));
        AcmeAccounts.own(request, order.account());
        return order;
    }

    public AcmeMessages.OrderList list(VerifiedRequest request, String account) {
        return new AcmeMessages.OrderList(repository.ordersOf(AcmeAccounts.own(request, account), MOST_LISTED).stream()
                .filter(order -> order.serial().isPresent() || order.expires().isAfter(clock.instant()))
                .map(request.urls()::of)
                .toList());
    }

    public AcmeMessages.Located<AcmeMessages.OrderObject> describe(VerifiedRequest request, AcmeOrder order) {
        String url = request.urls().of(order);
        List<String> parts = IntStream.range(0, order.identifiers().size())
                .mapToObj(place -> request.urls().authorization(order, place))
                .toList();
        return new AcmeMessages.Located<>(
                new AcmeMessages.OrderObject(
                        stateOf(order),
                        order.expires(),
                        order.identifiers(),
                        parts,
                        url + "/finalize",
                        order.serial().map(any -> url + "/certificate"),
                        order.replaces()),
                url,
                false);
    }

    /** The order's id is the idempotency key, so two replicas, or a retry, come to one certificate. */
    public AcmeMessages.Located<AcmeMessages.OrderObject> finalizeOrder(VerifiedRequest request, AcmeOrder order) {
        State state = stateOf(order);
        if (state != State.READY) {
            throw AcmeError.ORDER_NOT_READY.because("the order is " + state + ", not ready");
        }
        Bytes csr = AcmeError.BAD_CSR.ifRefused(() -> requestIn(request, order));
        order.identifiers()
                .forEach(name -> limits.requireRoom(AcmeLimits.CERTIFICATES, request.ca() + " " + name.value()));
        ProfileTerms terms = request.policy().profile();
        int days = Math.min(
                terms.days(), issuance.settings().profiles().named(terms.name()).days());
        List<String> names = order.identifiers().stream()
                .map(Identifier::toGeneralName)
                .map(AlternativeNames::format)
                .toList();
        CaApi.IssueOrder wanted = new CaApi.IssueOrder(
                csr.toString(),
                Optional.of(terms.name()),
                Optional.of(days),
                Optional.empty(),
                Optional.of(""),
                Optional.of(names),
                Optional.empty(),
                Optional.empty());
        List<Signed> validations = repository.authorizationsOf(order).stream()
                .flatMap(each -> each.validation().stream())
                .toList();
        AcmeProof proof = request.account().proof(request.jws().compact(), validations);
        CaApi.Summary issued = AcmeError.BAD_CSR
                .ifRefused(() -> issuance.issue(
                        new IssuanceRequest(request.ca(), wanted, Optional.of(order.id()), Optional.of(proof)),
                        request.principal()))
                .summary();
        AcmeOrder done = order.with(issued.serial());
        repository.database().durably(() -> {
            order.identifiers()
                    .forEach(name ->
                            limits.counters().take(AcmeLimits.CERTIFICATES, request.ca() + " " + name.value(), 1));
            repository.complete(done, issued.notAfter());
            return done;
        });
        return describe(request, done);
    }

    /** In PEM. A root is left out unless it is the issuer, as some clients refuse a chain of one. */
    public String chainOf(VerifiedRequest request, AcmeOrder order) {
        String serial = order.serial().orElseThrow(() -> Problem.NOT_FOUND.because("the order has no certificate yet"));
        CaApi.Authority issuer = issuance.cas()
                .withKey(issuance.issued().row(request.ca(), serial).key())
                .orElseThrow()
                .authority();
        Stream<Bytes> above = issuer.certificates().stream()
                .filter(each -> each.equals(issuer.certificate()) || !Certificates.isSelfSigned(each))
                .map(Certificates::encode);
        return Stream.concat(issuance.issued().get(request.ca(), serial).certificate().stream(), above)
                .map(Pem::certificate)
                .collect(joining());
    }

    private State stateOf(AcmeOrder order) {
        if (order.serial().isPresent()) {
            return State.VALID;
        }
        Set<State> parts = repository.authorizationsOf(order).stream()
                .map(each -> authorizations.stateOf(each, order))
                .collect(toSet());
        if (order.expires().isBefore(clock.instant())
                || !Set.of(State.PENDING, State.VALID).containsAll(parts)) {
            return State.INVALID;
        }
        return parts.contains(State.PENDING) ? State.PENDING : State.READY;
    }

    private Bytes requestIn(VerifiedRequest request, AcmeOrder order) {
        Finalization wanted = Finalization.of(request.jws());
        SubjectPublicKeyInfo key =
                CertificateRequests.readKey(wanted.request().toArray()).key();
        if (!wanted.identifiers().equals(Set.copyOf(order.identifiers()))) {
            throw Problem.INVALID.because("the request must name just what the order does");
        }
        // RFC 8555 §11.1.
        if (repository
                .accountWithKey(request.ca(), Bytes.of(Der.encode(key)).fingerprint())
                .isPresent()) {
            throw Problem.INVALID.because("the request's key is an account's. Give the certificate a key of its own.");
        }
        return wanted.request();
    }

    /** RFC 9773 §5. */
    private void requireReplaceable(String serial, AcmeAccount account, List<Identifier> names) {
        if (repository
                .orderOfCertificate(serial)
                .filter(old -> old.account().equals(account.id()) && !Collections.disjoint(old.identifiers(), names))
                .isEmpty()) {
            throw AcmeError.MALFORMED.because(
                    "'replaces' is not a certificate of this account with one of these names");
        }
        if (repository.isReplaced(serial)) {
            throw AcmeError.ALREADY_REPLACED.because("certificate " + serial + " has been replaced already");
        }
    }

    private static Identifier allowed(Name name, Policy policy, Optional<Credential> scope) {
        Identifier.Type type = Stream.of(Identifier.Type.values())
                .filter(each -> each.toString().equals(name.type))
                .findFirst()
                .orElseThrow(() -> AcmeError.UNSUPPORTED_IDENTIFIER.because("an identifier is of type dns or ip"));
        return AcmeError.REJECTED_IDENTIFIER.ifRefused(() -> {
            Identifier identifier = new Identifier(type, name.value);
            AcmeRules.requireAllowed(identifier, policy, scope);
            return identifier;
        });
    }
}
