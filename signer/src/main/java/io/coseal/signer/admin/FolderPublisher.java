package io.coseal.signer.admin;

import io.coseal.signer.api.CaApi;
import io.coseal.signer.x509.Certificates;
import io.coseal.signer.x509.Validity;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.x509.CrlPartitions;
import io.coseal.wire.x509.Der;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.bouncycastle.asn1.x509.CRLNumber;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.cert.X509CRLHolder;
import org.bouncycastle.cert.X509CertificateHolder;

/** Writes CA certificates and CRLs into a folder, laid out as the public port's URLs are. Each file is replaced in one step. */
public record FolderPublisher(CaClient cas, Path folder) {
    /** Gives the files that have changed. */
    public List<Path> publish(String ca) {
        List<Path> changed = new ArrayList<>();
        for (CaApi.Generation generation : cas.verifiedGenerations(ca)) {
            X509CertificateHolder certificate = generation.authority().certificate();
            write(folder.resolve("ca").resolve(generation.address()), Certificates.encode(certificate), changed);
            boolean signs = !generation.keyDeleted()
                    && Validity.of(certificate).end().isAfter(cas.client().now());
            for (int partition = 0;
                    signs && partition <= Math.min(generation.partitions(), CrlPartitions.MOST);
                    partition++) {
                Path file = folder.resolve("crl").resolve(generation.address() + CrlPartitions.marker(partition));
                Bytes crl = cas.crl(ca, Optional.of(generation.number()), partition);
                requireNoOlder(crl, certificate, file);
                write(file, crl, changed);
            }
        }
        return changed;
    }

    /** The service is not trusted, and could otherwise take a revocation back with an old CRL. */
    private static void requireNoOlder(Bytes crl, X509CertificateHolder issuer, Path file) {
        BigInteger number = numberOf(Certificates.readCrl(crl.toArray(), issuer));
        if (Files.exists(file)
                && numberOf(Certificates.readCrl(contentsOf(file), issuer)).compareTo(number) > 0) {
            throw Problem.CONFLICT.because(
                    "the service gives a CRL that is older than " + file + ". Treat it as faulty or compromised.");
        }
    }

    private static BigInteger numberOf(X509CRLHolder crl) {
        return Der.extension(crl.getExtensions(), Extension.cRLNumber, CRLNumber::getInstance)
                .map(CRLNumber::getCRLNumber)
                .orElse(BigInteger.ZERO);
    }

    private static void write(Path file, Bytes der, List<Path> changed) {
        if (!Files.exists(file) || !Arrays.equals(contentsOf(file), der.toArray())) {
            DurableFiles.writePublic(file, der.toArray());
            changed.add(file);
        }
    }

    private static byte[] contentsOf(Path file) {
        return DurableFiles.readBytes(file, 2 * Statement.SignRequest.LARGEST_MESSAGE);
    }
}
