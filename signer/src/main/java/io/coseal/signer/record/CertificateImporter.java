package io.coseal.signer.record;

import io.coseal.node.record.Entry;
import io.coseal.node.record.RecordSet;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.ca.CaRegistry;
import io.coseal.signer.ca.Principal;
import io.coseal.signer.store.CaGeneration;
import io.coseal.signer.store.CertificateRepository;
import io.coseal.signer.x509.Certificates;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.x509.Serials;
import io.coseal.wire.x509.ToBeSigned;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.bouncycastle.cert.X509CertificateHolder;
import org.springframework.stereotype.Component;

/** Puts on record the certificates that a CA issued before it moved here. Each proves itself by its signature. */
@Component
public record CertificateImporter(CaRegistry cas, RecordImporter importer, RecordSync sync) {
    public CaApi.Imported add(String ca, List<Bytes> certificates, Principal principal) {
        principal.requireAdministrator("bring in certificates");
        if (certificates.size() > RecordSet.MOST_PER_PAGE) {
            throw Problem.TOO_LARGE.because("send at most " + RecordSet.MOST_PER_PAGE + " certificates at a time");
        }
        List<CaGeneration> issuers = importer
                .cas()
                .generationsOf(cas.current(ca).ca())
                .stream()
                .filter(CaGeneration::isCertified)
                .toList();
        List<Entry> entries = new ArrayList<>();
        List<String> skipped = new ArrayList<>();
        int known = 0;
        for (Bytes der : certificates) {
            X509CertificateHolder certificate = Certificates.read(der.toArray()).get(0);
            try {
                Optional<Entry> entry = entryFor(ca, certificate, issuers);
                entry.ifPresent(entries::add);
                known += entry.isEmpty() ? 1 : 0;
            } catch (CosealException e) {
                skipped.add("certificate " + Text.brief(Serials.hex(certificate.getSerialNumber())) + ": "
                        + e.getMessage());
            }
        }
        int added = importer.keepValid(entries);
        if (added < entries.size()) {
            skipped.add(entries.size() - added + " more are not strict DER, or share a serial. See the service's log.");
        }
        sync.runSoon();
        return new CaApi.Imported(added, known, skipped);
    }

    /** Empty if it is on record already. */
    private Optional<Entry> entryFor(String ca, X509CertificateHolder certificate, List<CaGeneration> issuers) {
        CaGeneration issuer = issuers.stream()
                .filter(each -> Certificates.isIssuedBy(certificate, each.certificate()))
                .findFirst()
                .orElseThrow(() -> Problem.INVALID.because("CA " + ca + " did not sign it"));
        Bytes toBeSigned = Certificates.toBeSigned(certificate);
        ToBeSigned.Cert parsed = ToBeSigned.Cert.onRecord(toBeSigned);
        Optional<CertificateRepository.Row> row =
                importer.entries().certificates().find(ca, parsed.serial());
        if (row.filter(known -> known.signature().isPresent()).isPresent()) {
            if (!row.get().toBeSigned().equals(toBeSigned)) {
                throw Problem.CONFLICT.because("another certificate has its serial");
            }
            return Optional.empty();
        }
        // A node that had the certificate first would want the quorum for its revocation, and refuse every CRL.
        if (row.isPresent() && ToBeSigned.refusingMalformed(parsed::isForCa)) {
            throw Problem.CONFLICT.because("it is a CA's, and is on the CRL already. It stays revoked.");
        }
        return Optional.of(new Entry.Issued(
                issuer.key(),
                toBeSigned,
                Bytes.of(certificate.getSignature()),
                new Entry.Origin(Optional.empty(), CaApi.IMPORTED_PROFILE)));
    }
}
