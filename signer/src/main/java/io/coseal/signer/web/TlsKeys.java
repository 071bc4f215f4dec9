package io.coseal.signer.web;

import io.coseal.node.acme.AnyCertificate;
import io.coseal.signer.cluster.ServiceFolder;
import io.coseal.signer.x509.Pem;
import io.coseal.wire.Text;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Membership;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.catalina.connector.Connector;
import org.apache.coyote.http11.AbstractHttp11Protocol;
import org.apache.tomcat.util.net.SSLHostConfig;
import org.springframework.boot.autoconfigure.ssl.SslBundleRegistrar;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundleKey;
import org.springframework.boot.ssl.SslBundleRegistry;
import org.springframework.boot.ssl.SslOptions;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;
import org.springframework.boot.ssl.pem.PemSslStoreDetails;
import org.springframework.boot.tomcat.TomcatConnectorCustomizer;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Gives the TLS port the key that the roster names, and changes it while the port stays open. */
@Component
final class TlsKeys implements SslBundleRegistrar, TomcatConnectorCustomizer {
    static final String BUNDLE = "api";

    private final ServiceFolder folder;
    private final Roster roster;
    private Optional<AbstractHttp11Protocol<?>> port = Optional.empty();
    private int generation;

    TlsKeys(ServiceFolder folder, Roster roster) {
        this.folder = folder;
        this.roster = roster;
    }

    @Override
    public synchronized void registerBundles(SslBundleRegistry bundles) {
        Membership members = roster.current();
        folder.advanceTls(members);
        bundles.registerBundle(BUNDLE, bundle());

        generation = members.generation();
    }

    /** A device may show its certificate, which EST then looks up in the record. JDK 17 could not verify an ML-DSA chain. */
    @Override
    public synchronized void customize(Connector connector) {
        port = Optional.of((AbstractHttp11Protocol<?>) connector.getProtocolHandler());
        for (SSLHostConfig host : connector.findSslHostConfigs()) {
            host.setCertificateVerification("optionalNoCA");
            host.setTrustManagerClassName(AnyCertificate.class.getName());
        }
    }

    /** Gives the roster's generation, once the port is ready for clients that follow it. */
    @Scheduled(fixedDelay = 100)
    synchronized int follow() {
        Membership members = roster.current();
        if (members.generation() != generation) {
            generation = members.generation();
            if (folder.advanceTls(members)) {
                port.ifPresent(this::reload);
            }
        }
        return generation;
    }

    /** Spring Boot's own update of a bundle would drop the settings for devices' certificates. */
    private void reload(AbstractHttp11Protocol<?> protocol) {
        for (SSLHostConfig host : protocol.findSslHostConfigs()) {
            host.getCertificates()
                    .forEach(certificate -> certificate.setCertificateKeystore(
                            bundle().getStores().getKeyStore()));
        }
        protocol.reloadSslHostConfigs();
    }

    private SslBundle bundle() {
        PemSslStoreDetails store =
                PemSslStoreDetails.forCertificate(read(folder.tlsCertificate())).withPrivateKey(read(folder.tlsKey()));
        return SslBundle.of(
                new PemSslStoreBundle(store, null), SslBundleKey.NONE, SslOptions.of(null, new String[] {"TLSv1.3"}));
    }

    private static String read(Path file) {
        return Text.decode(DurableFiles.readBytes(file, Pem.LARGEST_FILE));
    }
}
