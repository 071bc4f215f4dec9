package io.coseal.signer.approval;

import io.coseal.signer.api.CaApi;
import io.coseal.signer.ca.CaRegistry;
import io.coseal.signer.ca.IssuanceService;
import io.coseal.signer.ca.KeySigner;
import io.coseal.signer.nodes.ClusterKeySigner;
import io.coseal.signer.nodes.InstalledChainRelay;
import io.coseal.signer.store.CaGeneration;
import io.coseal.signer.x509.Certificates;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.x509.ToBeSigned;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** Gives CAs their certificates, on the administrators' word. */
@Component
public record CaChainInstaller(
        Roster roster,
        CaRegistry cas,
        IssuanceService issuance,
        ClusterKeySigner.Factory signers,
        InstalledChainRelay relay) {
    /** For a chain from an outside issuer. The nodes hear of it first, as they may know of a later one. */
    public CaApi.Authority install(String ca, Signed installation) {
        if (installation.signersAmong(roster.administrators()).isEmpty()
                || !roster.read(installation, Statement.Installation.class).ca().equals(ca)) {
            throw Problem.REFUSED.because("installing a certificate takes an administrator's signature on it");
        }
        List<Bytes> given =
                installation.unverified(Statement.Installation.class).certificates();
        CaGeneration current = cas.current(ca);
        // A rollover leaves a newer generation waiting for its certificate.
        CaGeneration newest = cas.repository().generationsOf(ca).get(0);
        Bytes newestKey = cas.signerOf(newest).key().publicKey();
        boolean forNewest = given.stream()
                .flatMap(der -> Certificates.read(der.toArray()).stream())
                .anyMatch(each -> Certificates.isFor(each, newestKey));
        CaApi.Authority old = (forNewest ? newest : current).authority();
        List<Bytes> chain = cas.usableChain(old.key(), given);
        relay.announce(installation);
        update(new CaApi.Authority(ca, old.key(), old.charter(), Optional.of(installation), chain));
        return cas.current(ca).authority();
    }

    /** Signs what the administrators approved, and sets up the CA that it is for. */
    Bytes certify(Signed approval, String key, Act.SignForCa act) {
        KeySigner signer = signers.signerOf(key, Optional.empty(), Optional.of(approval));
        Optional<CaGeneration> subject = act.newCa().map(wanted -> cas.reserve(wanted, approval));
        Bytes signature = issuance.issueDrafted(signer, act.toBeSigned());
        if (subject.isPresent() && ToBeSigned.parse(act.toBeSigned().toArray()) instanceof ToBeSigned.Cert) {
            List<Bytes> given = new ArrayList<>(List.of(Certificates.signed(act.toBeSigned(), signature)));
            if (!key.equals(subject.get().key())) {
                cas.withKey(key)
                        .ifPresent(issuer -> given.addAll(issuer.authority().chain()));
            }
            List<Bytes> chain = cas.usableChain(subject.get().key(), given);
            update(new CaApi.Authority(subject.get().ca(), subject.get().key(), approval, Optional.empty(), chain));
        }
        return signature;
    }

    /** The CAs that this key has certified hold its chain in theirs, and would otherwise end with the old one. */
    private void update(CaApi.Authority authority) {
        cas.update(authority);
        for (CaGeneration below : cas.repository().all()) {
            CaApi.Authority old = below.authority();
            Proposal charter = old.charter().unverified(Proposal.class);
            if (below.isCertified()
                    && old.installation().isEmpty()
                    && !cas.repository().isKeyDeleted(below)
                    && charter.act() instanceof Act.SignForCa
                    && charter.key().equals(Optional.of(authority.key()))
                    && !authority.chain().contains(old.chain().get(0))) {
                List<Bytes> chain = Stream.concat(Stream.of(old.chain().get(0)), authority.chain().stream())
                        .toList();
                update(new CaApi.Authority(old.name(), old.key(), old.charter(), Optional.empty(), chain));
            }
        }
    }
}
