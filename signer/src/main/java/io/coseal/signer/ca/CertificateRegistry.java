package io.coseal.signer.ca;

import io.coseal.signer.api.CaApi;
import io.coseal.signer.store.CaGeneration;
import io.coseal.signer.store.CertificateRepository;
import io.coseal.signer.x509.Certificates;
import io.coseal.wire.Problem;
import io.coseal.wire.x509.Serials;
import java.util.List;
import java.util.Optional;
import org.bouncycastle.cert.X509CertificateHolder;
import org.springframework.stereotype.Component;

/** Finds the certificates that a CA has issued. */
@Component
public record CertificateRegistry(CaRegistry cas, CertificateRepository repository) {
    private static final int PAGE = 1000;

    public CaApi.Detail get(String ca, String serial) {
        CertificateRepository.Row row = row(cas.current(ca).ca(), Serials.canonical(serial));
        return new CaApi.Detail(
                row.summary(),
                row.signature().map(signature -> Certificates.signed(row.toBeSigned(), signature)),
                Optional.of(row.toBeSigned()).filter(drafted -> row.signature().isEmpty() && drafted.length() > 0));
    }

    /** @param after the position of the last certificate on the page before */
    public CaApi.Page search(String ca, CaApi.Filter filter, long after) {
        List<CaApi.Summary> found = repository.search(cas.current(ca).ca(), filter, after, PAGE + 1);
        return new CaApi.Page(found.stream().limit(PAGE).toList(), found.size() > PAGE);
    }

    /** Empty unless it is on record byte for byte. */
    public Optional<CaApi.Summary> find(String ca, X509CertificateHolder certificate) {
        return repository
                .find(ca, Serials.hex(certificate.getSerialNumber()))
                .filter(row ->
                        row.signature().isPresent() && row.toBeSigned().equals(Certificates.toBeSigned(certificate)))
                .map(CertificateRepository.Row::summary);
    }

    /** Whether this service has revoked the CA, or one above it. */
    public boolean isRevoked(CaGeneration issuer) {
        return issuer.isCertified()
                && issuer.authority().certificates().stream().anyMatch(repository::isRevoked);
    }

    public CertificateRepository.Row row(String ca, String serial) {
        return repository
                .find(ca, serial)
                .orElseThrow(() -> Problem.NOT_FOUND.because("CA " + ca + " has issued no certificate with serial "
                        + serial + ". See 'coseal cert list'." + Serials.hintFor(serial)));
    }
}
