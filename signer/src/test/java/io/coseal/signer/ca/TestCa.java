package io.coseal.signer.ca;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.coseal.core.MovableClock;
import io.coseal.mpc.testing.Founding;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.health.CaHealth;
import io.coseal.signer.store.CaRepository;
import io.coseal.signer.store.CertificateRepository;
import io.coseal.signer.store.Database;
import io.coseal.signer.store.EmbeddedDatabase;
import io.coseal.signer.store.RevocationRepository;
import io.coseal.signer.store.SettingRepository;
import io.coseal.signer.x509.Applicant;
import io.coseal.signer.x509.CertificateBuilder;
import io.coseal.signer.x509.Certificates;
import io.coseal.signer.x509.Profiles;
import io.coseal.wire.Bytes;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.Names;
import io.coseal.wire.x509.RevocationReason;
import io.coseal.wire.x509.Serials;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.security.KeyPair;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.bouncycastle.cert.X509CRLHolder;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.pkcs.jcajce.JcaPKCS10CertificationRequestBuilder;

/** The built-in CA on SQLite, with no node, no Spring and a clock that tests move. It has one root, "web". */
final class TestCa implements AutoCloseable {
    static final String NAME = "web";
    static final String SUBJECT = "CN=Web CA";
    static final Principal ADMINISTRATOR = new Principal("admin", true);
    static final Principal REQUESTER = new Principal("requester", false);

    private static final Founding CLUSTER = Founding.of(2);
    private static final KeyPair SUBSCRIBER = LocalKeySigner.generate(Algorithm.ML_DSA_65);

    final MovableClock clock = new MovableClock();
    final CaRegistry cas;
    final CertificateRegistry issued;
    final IssuanceService issuance;
    final RevocationService revocations;
    final CrlPublisher crls;
    final OcspResponder ocsp;
    final RenewalScheduler renewals;
    final LocalKeySigner key;
    final LocalRecord record;
    final Publications publications;
    final CaHealth health;
    final Path profilesFile;
    final CaSettings settings;
    final Database database;

    private final Map<String, KeySigner> keys = new HashMap<>();

    TestCa(Path folder) {
        profilesFile = folder.resolve("profiles.json");
        Profiles.writeDefaults(profilesFile);
        settings = new CaSettings(profilesFile, folder.resolve("last-good.json"), "http://pki.example");
        database = EmbeddedDatabase.open(folder);
        CertificateRepository certificates = new CertificateRepository(database, clock);
        record = new LocalRecord(database);
        cas = new CaRegistry(new CaRepository(database), keys::get, record, clock);
        issued = new CertificateRegistry(cas, certificates);
        issuance = new IssuanceService(cas, issued, certificates, settings, clock);
        RevocationRepository revoked = new RevocationRepository(database);
        CrlInterlock interlock = new CrlInterlock(cas.repository(), clock);
        SettingRepository decided = new SettingRepository(database, CLUSTER.roster());
        revocations = new RevocationService(cas, issued, revoked, decided, interlock, (any, act) -> "unused", clock);
        crls = new CrlPublisher(cas, revoked, interlock, settings, clock);
        ResponderKeys responders = new ResponderKeys(cas, issuance, CLUSTER.localIdentity(1), clock);
        ocsp = new OcspResponder(cas, revoked, responders, settings, new SimpleMeterRegistry(), clock);
        publications = new Publications(cas, crls, Duration.ZERO);
        renewals = new RenewalScheduler(cas, responders, crls, clock);
        health = new CaHealth(cas, issued, responders, renewals, clock);
        key = addGeneration(1, Algorithm.ML_DSA_65);
    }

    LocalKeySigner addGeneration(int number, Algorithm algorithm) {
        String name = "key-" + number;
        LocalKeySigner signer = new LocalKeySigner(name, algorithm);
        keys.put(name, signer);
        Applicant self = Applicant.of(Names.parse(SUBJECT), signer.key().publicKey());
        Bytes draft = Bytes.of(Der.encode(new CertificateBuilder(NAME, algorithm, List.of(), "")
                .draft(self, settings.profiles().named("root"), clock.instant())
                .tbs()));
        Signed charter = CLUSTER.approve(name, 1, new Act.SignForCa(draft, Optional.empty()));
        cas.repository().reserve(NAME, number, name, charter);
        Bytes certificate = Certificates.signed(draft, issuance.issueDrafted(signer, draft));
        cas.repository().update(new CaApi.Authority(NAME, name, charter, Optional.empty(), List.of(certificate)));
        return signer;
    }

    static IssuanceRequest request(String host, Optional<String> profile, Optional<String> idempotencyKey) {
        byte[] csr = assertDoesNotThrow(
                () -> new JcaPKCS10CertificationRequestBuilder(Names.parse("CN=" + host), SUBSCRIBER.getPublic())
                        .build(new JcaContentSignerBuilder("ML-DSA-65")
                                .setProvider(Algorithm.provider())
                                .build(SUBSCRIBER.getPrivate()))
                        .getEncoded());
        return new IssuanceRequest(
                NAME, new CaApi.IssueOrder(Bytes.of(csr).toString(), profile, Optional.empty()), idempotencyKey);
    }

    X509CertificateHolder issue(String host) {
        return certificateOf(issuance.issue(request(host, Optional.empty(), Optional.empty()), REQUESTER));
    }

    static X509CertificateHolder certificateOf(CaApi.Detail detail) {
        return Certificates.read(detail.certificate().orElseThrow().toArray()).get(0);
    }

    void revoke(X509CertificateHolder certificate, RevocationReason reason) {
        revocations.revoke(
                NAME,
                Serials.hex(certificate.getSerialNumber()),
                RevocationRequest.of(reason),
                REQUESTER,
                Optional.empty());
    }

    /** What the public gets once the renewals have run, checked against that generation's certificate. */
    X509CRLHolder crlAt(String address) {
        renewals.renewDue();
        return Certificates.readCrl(
                publications.crl(address).der(), cas.at(address).certificate());
    }

    List<CaApi.Summary> withStatus(CaApi.Status status) {
        CaApi.Filter filter =
                new CaApi.Filter(Optional.empty(), Optional.empty(), Optional.of(status), Optional.empty());
        return issued.search(NAME, filter, 0).certificates();
    }

    @Override
    public void close() {
        renewals.close();
        database.close();
    }
}
