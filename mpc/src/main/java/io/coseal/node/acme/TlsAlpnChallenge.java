package io.coseal.node.acme;

import io.coseal.wire.CosealException;
import io.coseal.wire.acme.AcmeChallenge;
import io.coseal.wire.acme.Identifier;
import io.coseal.wire.policy.AcmePolicy;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.NameSyntax;
import io.coseal.wire.x509.ToBeSigned;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLSocket;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.x509.Extension;
import org.xbill.DNS.ReverseMap;

/** tls-alpn-01, RFC 8737 §3. */
record TlsAlpnChallenge(AcmePolicy policy, GuardedConnector connector) {
    private static final String PROTOCOL = "acme-tls/1";
    private static final ASN1ObjectIdentifier ACME_IDENTIFIER = new ASN1ObjectIdentifier("1.3.6.1.5.5.7.1.31");

    void require(AcmeChallenge challenge) {
        Identifier host = challenge.identifier();
        // RFC 8738 §6: an address goes by its reverse name.
        String serverName = host.type() == Identifier.Type.DNS
                ? host.value()
                : ReverseMap.fromAddress(NameSyntax.address(host.value()).orElseThrow())
                        .toString(true);
        try (Socket plain = connector.connect(host, policy.tlsPort())) {
            SSLSocket socket = GuardedConnector.secure(plain, Optional.of(serverName), PROTOCOL);
            if (!PROTOCOL.equals(socket.getApplicationProtocol())) {
                throw new UnmetChallenge(AcmeChallenge.Fault.TLS, host.value() + " does not speak " + PROTOCOL);
            }
            if (!answers(socket.getSession().getPeerCertificates()[0].getEncoded(), challenge)) {
                throw new UnmetChallenge(
                        AcmeChallenge.Fault.INCORRECT_RESPONSE,
                        host.value()
                                + " shows no certificate with that name alone and this account's key authorization");
            }
        } catch (IOException | GeneralSecurityException e) {
            throw new UnmetChallenge(AcmeChallenge.Fault.TLS, host.value() + " shows no certificate");
        }
    }

    private static boolean answers(byte[] der, AcmeChallenge challenge) {
        try {
            return ToBeSigned.refusingMalformed(() -> {
                ToBeSigned.Cert certificate =
                        new ToBeSigned.Cert(Der.parse(der, org.bouncycastle.asn1.x509.Certificate::getInstance)
                                .getTBSCertificate());
                Extension expected = new Extension(
                        ACME_IDENTIFIER,
                        true,
                        Der.encode(new DEROctetString(
                                challenge.keyAuthorizationDigest().toArray())));
                return certificate.alternativeNames().stream()
                                .map(Identifier::of)
                                .toList()
                                .equals(List.of(challenge.identifier()))
                        && expected.equals(certificate.tbs().getExtensions().getExtension(ACME_IDENTIFIER));
            });
        } catch (CosealException e) {
            return false;
        }
    }
}
