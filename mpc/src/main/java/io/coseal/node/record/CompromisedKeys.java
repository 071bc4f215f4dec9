package io.coseal.node.record;

import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.x509.KeyType;
import io.coseal.wire.x509.ToBeSigned;
import java.util.Optional;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;

/** The keys of all certificates that a built-in CA has revoked as compromised. None is certified again, by any such CA. */
record CompromisedKeys(RecordDatabase database, EntryStore entries) {
    /** The service can get a leaf for a CA's own key, and revoke it. So against a CA's certificate, only another CA's counts. */
    void requireNotAmong(ToBeSigned.Cert certificate) {
        SubjectPublicKeyInfo key = certificate.tbs().getSubjectPublicKeyInfo();
        for (Bytes id : database.list(
                row -> Bytes.of(row.getBytes(1)), "SELECT id FROM compromised WHERE fingerprint IS NULL")) {
            database.write("UPDATE compromised SET fingerprint = ? WHERE id = ?", fingerprintIn(id), id);
        }
        Bytes fingerprint = ToBeSigned.refusingMalformed(() -> KeyType.fingerprint(key));
        if (database
                .list(row -> Bytes.of(row.getBytes(1)), "SELECT id FROM compromised WHERE fingerprint = ?", fingerprint)
                .stream()
                .anyMatch(id -> !certificate.isForCa()
                        || entries.certificate(id)
                                .filter(ToBeSigned.Cert::isForCa)
                                .isPresent())) {
            throw Problem.REFUSED.because("a certificate for this key was revoked as compromised. Make a new key.");
        }
    }

    /** A certificate from before a CA moved here may hold any key, and a malformed one must not stop all issuing. */
    private Bytes fingerprintIn(Bytes id) {
        Optional<ToBeSigned.Cert> certificate = entries.certificate(id);
        try {
            return KeyType.fingerprint(certificate.orElseThrow().tbs().getSubjectPublicKeyInfo());
        } catch (RuntimeException e) {
            return Bytes.EMPTY;
        }
    }
}
