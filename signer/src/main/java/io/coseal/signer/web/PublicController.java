package io.coseal.signer.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.signer.ca.CaRegistry;
import io.coseal.signer.ca.CrlPublisher;
import io.coseal.signer.ca.OcspResponder;
import io.coseal.signer.cluster.ServiceFolder;
import io.coseal.signer.nodes.ClusterMonitor;
import io.coseal.signer.nodes.KeyRegistry;
import io.coseal.signer.x509.Certificates;
import io.coseal.wire.Problem;
import io.coseal.wire.roster.Roster;
import io.swagger.v3.oas.annotations.Operation;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLDecoder;
import java.util.Base64;
import java.util.List;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** What relying parties fetch, with no token. */
@RestController
record PublicController(
        ServiceFolder.Settings settings,
        Roster members,
        ClusterMonitor monitor,
        KeyRegistry keys,
        MetricsCollector collector,
        CaRegistry cas,
        CrlPublisher crls,
        OcspResponder ocsp) {
    private static final String OCSP_RESPONSE = "application/ocsp-response";

    /** @param keysWithoutQuorum how many keys have too few nodes up to sign */
    record Health(boolean healthy, int nodesUp, int nodes, long keysWithoutQuorum) {}

    @Operation(summary = "200 if every key can sign and the service has caught up, and 503 if not")
    @GetMapping("/health")
    ResponseEntity<Health> health() {
        List<Integer> up = monitor.status().nodesUp();
        long stuck =
                keys.records().stream().filter(key -> !monitor.canSign(key)).count();

        boolean healthy = stuck == 0 && !up.isEmpty() && cas.record().isCaughtUp();
        return ResponseEntity.status(healthy ? 200 : 503)
                .body(new Health(healthy, up.size(), members.nodes().size(), stuck));
    }

    @Operation(summary = "For Prometheus")
    @GetMapping(path = "/metrics", produces = "text/plain;version=0.0.4;charset=utf-8")
    String metrics() {
        return collector.scrape();
    }

    /** With no token, since a caller whose own identity has changed learns that from here. */
    @Operation(summary = "The roster and its signed history; only on the TLS port")
    @GetMapping("/roster")
    Roster.History roster(HttpServletRequest request) {
        if (request.getLocalPort() != settings.apiPort()) {
            throw Problem.REFUSED.because("the roster is served only on the TLS port");
        }
        return members.history();
    }

    @Operation(summary = "A CA's certificate, in DER")
    @GetMapping("/ca/{ca}")
    ResponseEntity<byte[]> certificate(@PathVariable String ca) {
        return der(
                "application/pkix-cert",
                Certificates.encode(cas.at(ca).certificate()).toArray());
    }

    @Operation(summary = "A CA's latest CRL, in DER")
    @GetMapping("/crl/{ca}")
    ResponseEntity<byte[]> latestCrl(@PathVariable String ca) {
        return der("application/pkix-crl", crls.latest(cas.at(ca)).toArray());
    }

    @Operation(summary = "OCSP")
    @PostMapping({"/ocsp/{ca}", "/ocsp/{ca}/"})
    ResponseEntity<byte[]> ocspByPost(@PathVariable String ca, InputStream body) throws IOException {
        byte[] request = body.readNBytes(OcspResponder.LARGEST_REQUEST + 1);
        return der(
                OCSP_RESPONSE,
                request.length > OcspResponder.LARGEST_REQUEST ? OcspResponder.malformed() : ocsp.answer(ca, request));
    }

    /** Clients differ on escaping the base64, so it is taken from the URL as it came. */
    @Operation(summary = "OCSP, with the request in base64 after the CA's name")
    @GetMapping("/ocsp/{ca}/**")
    ResponseEntity<byte[]> ocspByGet(@PathVariable String ca, HttpServletRequest http) {
        byte[] request;
        try {
            String escaped = http.getRequestURI().replaceFirst("^/ocsp/[^/]+/*", "");
            request = Base64.getDecoder()
                    .decode(URLDecoder.decode(escaped, UTF_8)
                            .replace(' ', '+')
                            .replace('-', '+')
                            .replace('_', '/'));
        } catch (IllegalArgumentException e) {
            return der(OCSP_RESPONSE, OcspResponder.malformed());
        }
        return der(OCSP_RESPONSE, ocsp.answer(ca, request));
    }

    private static ResponseEntity<byte[]> der(String type, byte[] body) {
        return ResponseEntity.ok().contentType(MediaType.parseMediaType(type)).body(body);
    }
}
