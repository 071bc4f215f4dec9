package io.coseal.signer.record;

import static java.util.stream.Collectors.toSet;

import io.coseal.node.record.Entry;
import io.coseal.node.record.EntryCheck;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.store.CaGeneration;
import io.coseal.signer.store.CaRepository;
import io.coseal.signer.store.CertificateRepository;
import io.coseal.signer.store.EntryRepository;
import io.coseal.signer.store.KeyRepository;
import io.coseal.signer.store.RevocationRepository;
import io.coseal.signer.store.SettingRepository;
import io.coseal.signer.x509.Certificates;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.Fact;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.x509.CrlPartitions;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.Names;
import io.coseal.wire.x509.Revocation;
import io.coseal.wire.x509.RevocationReason;
import io.coseal.wire.x509.SignedCrl;
import io.coseal.wire.x509.ToBeSigned;
import java.math.BigInteger;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.bouncycastle.cert.X509CertificateHolder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Verifies entries and CRLs as a node would, since a node may lie too, and puts what they say into the database. */
@Component
public record RecordImporter(
        Roster roster,
        EntryRepository entries,
        KeyRepository keys,
        CaRepository cas,
        RevocationRepository revocations,
        SettingRepository settings,
        Clock clock) {
    private static final Logger LOG = LoggerFactory.getLogger(RecordImporter.class);
    private static final long INCOMPLETE = -1;

    /** Gives how many were stored. One that is refused does not keep the others out. */
    int keepValid(List<Entry> given) {
        Map<String, List<KeyRecord>> known = new HashMap<>();
        List<BooleanSupplier> steps = new ArrayList<>();
        for (Entry entry : given) {
            try {
                steps.add(verify(entry, key -> known.computeIfAbsent(key, this::keysNamed)));
            } catch (CosealException e) {
                LOG.warn("Passing over an entry from a node: {}", e.getMessage());
            }
        }
        return entries.database().durably(() ->
                (int) steps.stream().filter(BooleanSupplier::getAsBoolean).count());
    }

    void keep(Entry.Stated entry) {
        BooleanSupplier step = verify(entry, this::keysNamed);
        entries.database().durably(step::getAsBoolean);
    }

    /** It counts as complete if it lists all that the database has revoked, so that custodians need not meet for another. */
    void keepCrl(CaGeneration issuer, SignedCrl signed) {
        List<KeyRecord> signers = keysNamed(issuer.key());
        ToBeSigned.Crl crl = check().verified(signed, signers);
        long revision = cas.revision(issuer.ca());
        Set<Revocation> listed = crl.entries().stream().map(Revocation::of).collect(toSet());
        boolean complete =
                listed.containsAll(revocations.expiringAfter(issuer.ca(), CrlPartitions.ofCrl(crl), crl.thisUpdate()))
                        && listed.stream().noneMatch(entry -> isReleased(issuer, entry));
        BigInteger number = crl.number().orElseThrow();
        Instant nextUpdate = crl.head().getNextUpdate().getDate().toInstant();
        cas.skipCrlNumbers(issuer.ca(), number);
        cas.putCrl(
                issuer.key(),
                0,
                new CaRepository.StoredCrl(number, complete ? revision : INCOMPLETE, crl.thisUpdate(), nextUpdate),
                Certificates.join(
                        signed.toBeSigned(), signers.get(0).spec().algorithm().identifier(), signed.signature()));
    }

    /**
     * Gives the step that stores the entry, and says whether it could. What a node takes is stored even if it is of no
     * use, as the copies would otherwise differ for ever.
     */
    private BooleanSupplier verify(Entry entry, Function<String, List<KeyRecord>> keysNamed) {
        if (entry instanceof Entry.Issued issued) {
            ToBeSigned.Cert certificate = check().verified(issued, keysNamed.apply(issued.key()));
            return () -> isReadable(certificate)
                    && restore(issued.key(), certificate, issued.origin(), Optional.of(issued.signature()));
        } else if (entry instanceof Entry.Begun begun) {
            ToBeSigned.Cert certificate = check().verified(begun, keysNamed.apply(begun.key()));
            boolean readable = isReadable(certificate);
            return storing(entry, () -> {
                if (readable) {
                    restore(begun.key(), certificate, begun.origin(), Optional.empty());
                }
            });
        }
        Fact fact = check().verified((Entry.Stated) entry);
        if (fact instanceof Fact.Ca ca) {
            List<Bytes> chain = hasTrueChain(ca) ? ca.chain() : List.of();
            return storing(entry, () -> cas.restore(ca, chain));
        } else if (fact instanceof Fact.Revocations revoked) {
            CaGeneration issuer = issuerOf(revoked.key());
            revoked.entries().forEach(each -> requireApprovedIfForCa(issuer, revoked, each));
            return storing(entry, () -> revocations.add(issuer, revoked.entries()));
        }
        return storing(
                entry, () -> settings.put(((Fact.Decision) fact).approval().proposal()));
    }

    private boolean isReleased(CaGeneration issuer, Revocation entry) {
        return !entry.reason().isFinal()
                && revocations
                        .find(issuer.ca(), entry.serial())
                        .filter(Revocation::isInForce)
                        .isEmpty();
    }

    private BooleanSupplier storing(Entry entry, Runnable effect) {
        return () -> {
            entries.add(entry);
            effect.run();
            return true;
        };
    }

    /** A row with no signature gives way, and leaves its revocation behind. */
    private boolean restore(String key, ToBeSigned.Cert certificate, Entry.Origin origin, Optional<Bytes> signature) {
        CertificateRepository certificates = entries.certificates();
        CaGeneration issuer = issuerOf(key);
        String serial = certificate.serial();
        Optional<CertificateRepository.Row> before = certificates.find(issuer.ca(), serial);
        if (before.flatMap(CertificateRepository.Row::signature).isPresent()) {
            return false;
        }
        Bytes held = before.map(CertificateRepository.Row::toBeSigned).orElse(Bytes.EMPTY);
        if (held.length() == 0 || (signature.isPresent() && !held.equals(Bytes.of(Der.encode(certificate.tbs()))))) {
            Optional<Revocation> revocation = revocations.find(issuer.ca(), serial);
            before.ifPresent(row -> certificates.removeUnsigned(issuer.ca(), serial));
            certificates.add(
                    certificate,
                    new CertificateRepository.Provenance(
                            issuer.ca(), key, profileOf(certificate, origin), origin.caller()),
                    Optional.empty());
            revocation.ifPresent(revoked -> revocations.add(issuer, List.of(revoked)));
        }
        signature.ifPresent(bytes -> certificates.complete(issuer.ca(), serial, bytes));
        return true;
    }

    private void requireApprovedIfForCa(CaGeneration issuer, Fact.Revocations fact, Revocation entry) {
        boolean unapproved = entries.certificates()
                .find(issuer.ca(), entry.serial())
                .filter(row -> row.signature().isPresent())
                .map(CertificateRepository.Row::summary)
                .filter(row -> row.isForCa()
                        && row.reason().filter(RevocationReason::isFinal).isEmpty())
                .filter(row -> !check().isApproved(fact, row.digest()))
                .isPresent();
        if (unapproved && settings.needsQuorumFor(entry.serial())) {
            throw EntryCheck.needsQuorum(entry.serial());
        }
    }

    /** Who may revoke it depends on this profile, so that is not taken on a node's word. */
    private static String profileOf(ToBeSigned.Cert certificate, Entry.Origin origin) {
        if (certificate.isForCa()) {
            return CaApi.CA_PROFILE;
        }
        return origin.profile().equals(CaApi.CA_PROFILE) ? CaApi.EXTERNAL_PROFILE : origin.profile();
    }

    /** Reads all that a row needs, so that a malformed draft cannot fail the transaction of its whole page. */
    private static boolean isReadable(ToBeSigned.Cert certificate) {
        return readIfWellFormed(() -> List.of(
                        Names.format(certificate.tbs().getSubject()),
                        certificate.alternativeNameTexts(),
                        certificate.notBefore(),
                        certificate.notAfter(),
                        certificate.isForCa()))
                .isPresent();
    }

    /** Whether it is the key's, and what administrators signed. The nodes do not look, and a break-in may have planted it. */
    private boolean hasTrueChain(Fact.Ca ca) {
        return readIfWellFormed(() -> {
                    X509CertificateHolder own = Certificates.chain(
                                    ca.key(),
                                    ca.chain().stream()
                                            .flatMap(der -> Certificates.read(der.toArray()).stream())
                                            .toList())
                            .get(0);
                    Statement installed = new Statement.Installation(roster.cluster(), ca.name(), ca.chain());
                    Bytes toBeSigned = Bytes.of(Der.encode(own.toASN1Structure().getTBSCertificate()));
                    return ca.installation()
                            .map(signed -> roster.wasSignedByAnAdministrator(signed)
                                    && roster.read(signed, Statement.Installation.class)
                                            .equals(installed))
                            .orElseGet(() -> ca.charter().act() instanceof Act.SignForCa act
                                    ? act.toBeSigned().equals(toBeSigned)
                                    : ((Act.AdoptCa) ca.charter().act()).chain().contains(Certificates.encode(own)));
                })
                .orElse(false);
    }

    /** Bouncy Castle reports malformed ASN.1 by many kinds of unchecked exception. */
    private static <T> Optional<T> readIfWellFormed(Supplier<T> reading) {
        try {
            return Optional.of(reading.get());
        } catch (RuntimeException e) {
            return Optional.empty();
        }
    }

    /** With few nodes up, the service may know a key only from its CA's entry. */
    private List<KeyRecord> keysNamed(String name) {
        if (cas.findByKey(name).isEmpty()) {
            return List.of();
        }
        return keys.find(name)
                .map(entry -> List.of(entry.record().unverified(KeyRecord.class)))
                .orElseGet(() -> entries.facts(Entry.Kind.CA)
                        .map(fact -> ((Fact.Ca) fact).key())
                        .filter(key -> key.name().equals(name))
                        .distinct()
                        .toList());
    }

    private CaGeneration issuerOf(String key) {
        return cas.findByKey(key)
                .orElseThrow(() -> Problem.CONFLICT.because("key " + Text.brief(key) + " has no CA here"));
    }

    private EntryCheck check() {
        return new EntryCheck(roster, clock);
    }
}
