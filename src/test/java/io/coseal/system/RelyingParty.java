package io.coseal.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.signer.x509.Pem;
import io.coseal.wire.Bytes;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.x509.GeneralNameText;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.x509.AccessDescription;
import org.bouncycastle.asn1.x509.AuthorityInformationAccess;
import org.bouncycastle.asn1.x509.CRLDistPoint;
import org.bouncycastle.asn1.x509.DistributionPoint;
import org.bouncycastle.asn1.x509.GeneralNames;

/** OpenSSL and pkilint, with what the CA publishes at the addresses inside its certificates. */
record RelyingParty(Operator operator) {
    /** @param untrusted intermediates and links */
    Result verifyByCrl(Path leaf, Path roots, Path untrusted) {
        // Before the clock is read, as the CRL may be signed only now.
        Path crl = crlOf(leaf);
        return Tool.openssl()
                .run(
                        "verify -x509_strict -crl_check -attime " + now() + " -CAfile",
                        roots,
                        "-untrusted",
                        untrusted,
                        "-CRLfile",
                        crl,
                        leaf);
    }

    /** Gives all that OpenSSL prints, having seen that the response verifies. */
    String askOcsp(Path leaf, Path roots, Path untrusted) {
        Path issuer = fetch(accessOf(leaf, AccessDescription.id_ad_caIssuers), "CERTIFICATE");
        String answer = Tool.openssl()
                .run(
                        "ocsp -attime " + now() + " -url " + accessOf(leaf, AccessDescription.id_ad_ocsp)
                                + " -no_proxy 127.0.0.1 -CAfile",
                        roots,
                        "-verify_other",
                        untrusted,
                        "-issuer",
                        issuer,
                        "-cert",
                        leaf)
                .all();
        assertThat(answer).contains("Response verify OK");
        return answer;
    }

    Path crlOf(Path leaf) {
        DistributionPoint point =
                CRLDistPoint.fromExtensions(Operator.read(leaf).getExtensions()).getDistributionPoints()[0];
        return fetch(
                GeneralNameText.of(
                        GeneralNames.getInstance(point.getDistributionPoint().getName())
                                .getNames()[0]),
                "X509 CRL");
    }

    Path joined(Path... files) {
        return operator.file(org.bouncycastle.util.Arrays.concatenate(Stream.of(files)
                .map(file -> DurableFiles.readBytes(file, Pem.LARGEST_FILE))
                .toArray(byte[][]::new)));
    }

    static void lint(Path... certificates) {
        Stream.of(certificates)
                .parallel()
                .forEach(each -> Tool.pkilint("lint_pkix_cert")
                        .run("lint -s ERROR", each)
                        .ok());
    }

    static void lintCrl(Path crl) {
        Tool.pkilint("lint_crl").run("lint -t CRL -p PKIX -s ERROR", crl).ok();
    }

    private Path fetch(String url, String label) {
        HttpResponse<byte[]> response = operator.fetch(HttpRequest.newBuilder(URI.create(url)));
        assertThat(response.statusCode()).as(url).isEqualTo(200);
        return operator.file(Pem.of(label, Bytes.of(response.body())).getBytes(UTF_8));
    }

    private static String accessOf(Path leaf, ASN1ObjectIdentifier method) {
        return Stream.of(AuthorityInformationAccess.fromExtensions(
                                Operator.read(leaf).getExtensions())
                        .getAccessDescriptions())
                .filter(access -> access.getAccessMethod().equals(method))
                .map(access -> GeneralNameText.of(access.getAccessLocation()))
                .findFirst()
                .orElseThrow();
    }

    private long now() {
        return operator.home().clock().instant().getEpochSecond() + 1;
    }
}
