package io.coseal.signer.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.coseal.client.Api;
import io.coseal.client.SignerClient;
import io.coseal.client.Transport;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.x509.Certificates;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.roster.InstallationTimestamp;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.x509.Serials;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.bouncycastle.cert.X509CertificateHolder;

/** The CA's routes. */
public final class CaClient {
    private static final int DEEPEST = 8;

    private final SignerClient client;
    private final Transport transport;

    public CaClient(SignerClient client) {
        this.client = client;
        transport = client.transport();
    }

    public List<CaApi.Authority> authorities() {
        return transport.get("/cas", CaApi.AuthorityList.class).authorities();
    }

    public CaApi.Authority authority(String ca) {
        return transport.get(path(ca), CaApi.Authority.class);
    }

    /** The CA, with its key and its chain checked against what administrators signed. */
    public CaApi.Authority verified(String ca) {
        return verified(authority(ca), ca, 0);
    }

    private CaApi.Authority verified(CaApi.Authority claim, String name, int depth) {
        Roster roster = client.roster();
        List<X509CertificateHolder> claimed = claim.certificates();
        Proposal charter = roster.approvedOnce(claim.charter());
        if (depth > DEEPEST || !charter.newCa().equals(Optional.of(new Act.NewCa(name, claim.key())))) {
            throw forged(name);
        }
        requireLatest(claim, name);
        if (claim.installation().isPresent()) {
            Signed installation = claim.installation().get();
            if (!roster.wasSignedByAnAdministrator(installation)
                    || !roster.read(installation, Statement.Installation.class)
                            .equals(new Statement.Installation(roster.cluster(), name, claim.chain()))) {
                throw forged(name);
            }
            return new CaApi.Authority(name, claim.key(), claim.charter(), claim.installation(), claim.chain());
        }
        if (!(charter.act() instanceof Act.SignForCa act)) {
            return new CaApi.Authority(
                    name, claim.key(), claim.charter(), Optional.empty(), ((Act.AdoptCa) charter.act()).chain());
        }
        String issuerKey = charter.key().orElseThrow();
        List<Bytes> above = issuerKey.equals(claim.key())
                ? List.of()
                : authorities().stream()
                        .filter(parent -> parent.key().equals(issuerKey))
                        .limit(1)
                        .flatMap(parent -> verified(parent, parent.name(), depth + 1).chain().stream())
                        .toList();
        KeyRecord signer = client.key(issuerKey);
        Bytes signature = Bytes.of(claimed.get(0).getSignature());
        if (!signer.verifies(act.toBeSigned().toArray(), signature)) {
            throw forged(name);
        }
        Bytes own =
                Certificates.join(act.toBeSigned(), signer.spec().algorithm().identifier(), signature);
        List<Bytes> chain = Stream.concat(Stream.of(own), above.stream()).toList();
        return new CaApi.Authority(name, claim.key(), claim.charter(), Optional.empty(), chain);
    }

    /** An earlier chain bears an administrator's signature too. Only the nodes can say that it has been replaced. */
    private void requireLatest(CaApi.Authority claim, String name) {
        KeyRecord key = client.key(claim.key());
        Bytes claimed = claim.installation().map(Signed::digest).orElse(Bytes.EMPTY);
        Map<Integer, Statement.LatestInstallation> latest = latestAtNodes(name);
        Map<Boolean, List<Integer>> agreeing = latest.keySet().stream()
                .collect(Collectors.partitioningBy(node -> List.of(claimed, Bytes.EMPTY)
                        .contains(requireNonNull(latest.get(node)).digest())));
        if (key.hasAnHonestNodeAmong(requireNonNull(agreeing.get(false)))) {
            throw Problem.INTERNAL.because(
                    "the service does not give the latest chain of CA " + name
                            + ". If its database was restored, run 'coseal ca install' again. Otherwise treat it as compromised.");
        }
        if (claim.installation().isPresent() && !key.hasAnHonestNodeAmong(requireNonNull(agreeing.get(true)))) {
            throw Problem.UNAVAILABLE.because("too few nodes confirm that this is the latest chain of CA " + name
                    + ". Start those that are down.");
        }
    }

    /**
     * The nodes of the CA's key that do not confirm its installation, with a date after this one. The service could have
     * them vouch for an earlier chain.
     */
    public List<Integer> unconfirmed(CaApi.Authority authority, Instant since) {
        Map<Integer, Statement.LatestInstallation> latest = latestAtNodes(authority.name());
        return client.key(authority.key()).nodes().stream()
                .filter(node -> !Optional.ofNullable(latest.get(node))
                        .filter(word -> word.dated().filter(since::isBefore).isPresent())
                        .map(Statement.LatestInstallation::digest)
                        .equals(authority.installation().map(Signed::digest)))
                .toList();
    }

    boolean hasHadAnInstallation(String ca) {
        return latestAtNodes(ca).values().stream()
                .anyMatch(word -> word.digest().length() > 0);
    }

    private Map<Integer, Statement.LatestInstallation> latestAtNodes(String ca) {
        Bytes nonce = Bytes.random(16);
        Map<Integer, Statement.LatestInstallation> latest = new TreeMap<>();
        for (Signed signed : transport
                .post(path(ca) + "/chain/latest", new Api.Challenge(nonce), Api.Attestations.class)
                .words()) {
            Statement.LatestInstallation word = client.roster().read(signed, Statement.LatestInstallation.class);
            if (word.nonce().equals(nonce) && word.ca().equals(ca)) {
                client.roster().nodesThatSigned(signed).forEach(node -> latest.put(node, word));
            }
        }
        return latest;
    }

    private static CosealException forged(String ca) {
        return Problem.INTERNAL.because("the service's record of CA " + ca
                + " is not what the administrators signed. Treat the service as faulty or compromised.");
    }

    /** Takes the CA's own certificate and those above it, in any order. */
    public CaApi.Authority install(String ca, List<X509CertificateHolder> certificates) {
        List<X509CertificateHolder> ordered =
                Certificates.chain(client.key(authority(ca).key()), certificates);
        // The service could hold back one that is not valid yet, and pass it off as the latest once it is.
        Certificates.requireUsableCa(ordered.get(0), client.now());
        List<Bytes> chain = ordered.stream().map(Certificates::encode).toList();
        Statement.Installation installation =
                new Statement.Installation(client.roster().cluster(), ca, chain);
        Signed dated = InstallationTimestamp.sign(client.identity(), installation, client.now());
        transport.post(path(ca) + "/chain", dated, CaApi.Authority.class);
        return verified(ca);
    }

    public CaApi.Detail issue(String ca, CaApi.IssueOrder order, String idempotencyKey) {
        String key = CaApi.requireIdempotencyKey(idempotencyKey);
        return transport.post(path(ca) + "/certificates", order, CaApi.Detail.class, CaApi.IDEMPOTENCY_KEY, key);
    }

    public CaApi.Detail certificate(String ca, String serial) {
        return transport.get(path(ca, serial), CaApi.Detail.class);
    }

    public List<CaApi.Summary> search(String ca, CaApi.Filter filter) {
        String query = parameter("serial", filter.serial())
                + parameter("name", filter.name())
                + parameter("status", filter.status())
                + parameter("expiresBefore", filter.expiresBefore());
        List<CaApi.Summary> found = new ArrayList<>();
        CaApi.Page page;
        do {
            long after = found.isEmpty() ? 0 : found.get(found.size() - 1).position();
            page = transport.get(path(ca) + "/certificates?after=" + after + query, CaApi.Page.class);
            found.addAll(page.certificates());
        } while (page.more());
        // A database that was rebuilt from the nodes holds them in no useful order.
        found.sort(Comparator.comparing(CaApi.Summary::notBefore));
        return found;
    }

    CaApi.Revoked revoke(String ca, String serial, CaApi.RevokeOrder order) {
        return transport.post(path(ca, serial) + "/revocation", order, CaApi.Revoked.class);
    }

    /** Each a node's signed {@link Statement.History}, unchecked. */
    List<Signed> history(String ca, String serial) {
        return transport
                .get(path(ca, serial) + "/history", Api.Attestations.class)
                .words();
    }

    /** The nodes' words that are about this serial of this CA, by node. */
    Map<Integer, Statement.History> about(String ca, String serial, List<Signed> words) {
        Map<Integer, Statement.History> found = new TreeMap<>();
        for (Signed signed : words) {
            signed.ifReadable(Statement.History.class)
                    .filter(word -> word.cluster().equals(client.roster().cluster())
                            && word.cas().contains(ca)
                            && word.serial().equals(Serials.canonical(serial)))
                    .ifPresent(word -> client.roster().nodesThatSigned(signed).forEach(node -> found.put(node, word)));
        }
        return found;
    }

    public Bytes crl(String ca) {
        return transport.get(path(ca) + "/crl", CaApi.Crl.class).crl();
    }

    /** Every node logs and stores each entry, which for the longest CRL takes minutes. */
    void inherit(String ca, Bytes crl) {
        transport.post(path(ca) + "/crl", new CaApi.Crl(crl), CaApi.Crl.class, Duration.ofMinutes(30));
    }

    private static String path(String ca) {
        return "/cas/" + Text.requireName("a CA", ca);
    }

    private static String path(String ca, String serial) {
        return path(ca) + "/certificates/" + Serials.canonical(serial);
    }

    private static String parameter(String name, Optional<?> value) {
        return value.map(given -> "&" + name + "=" + URLEncoder.encode(given.toString(), UTF_8))
                .orElse("");
    }
}
