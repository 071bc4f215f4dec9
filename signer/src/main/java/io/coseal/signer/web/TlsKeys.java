package io.coseal.signer.web;

import io.coseal.signer.cluster.ServiceFolder;
import io.coseal.signer.x509.Pem;
import io.coseal.wire.Text;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Membership;
import java.nio.file.Path;
import java.util.Optional;
import org.springframework.boot.autoconfigure.ssl.SslBundleRegistrar;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundleKey;
import org.springframework.boot.ssl.SslBundleRegistry;
import org.springframework.boot.ssl.SslOptions;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;
import org.springframework.boot.ssl.pem.PemSslStoreDetails;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Gives the TLS port the key that the roster names, and changes it while the port stays open. */
@Component
final class TlsKeys implements SslBundleRegistrar {
    static final String BUNDLE = "api";

    private final ServiceFolder folder;
    private final Roster roster;
    private Optional<SslBundleRegistry> registry = Optional.empty();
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
        registry = Optional.of(bundles);
        generation = members.generation();
    }

    /** Gives the roster's generation, once the port is ready for clients that follow it. */
    @Scheduled(fixedDelay = 100)
    synchronized int follow() {
        Membership members = roster.current();
        if (members.generation() != generation) {
            generation = members.generation();
            if (folder.advanceTls(members)) {
                registry.ifPresent(bundles -> bundles.updateBundle(BUNDLE, bundle()));
            }
        }
        return generation;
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
