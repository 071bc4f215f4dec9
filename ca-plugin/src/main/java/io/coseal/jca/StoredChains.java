package io.coseal.jca;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.coseal.wire.Bytes;
import io.coseal.wire.Text;
import java.io.ByteArrayInputStream;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.ConcurrentSkipListMap;

/** The certificates that a key store keeps for its keys, as further lines of its properties file. */
final class StoredChains {
    private static final String PREFIX = "chain.";
    private static final String ENCODING = "PkiPath";

    private final Map<String, List<Certificate>> chains = new ConcurrentSkipListMap<>();
    private final String otherLines;

    StoredChains(byte[] file) throws CertificateException {
        otherLines = Text.decode(file)
                .lines()
                .filter(line -> !line.stripLeading().startsWith(PREFIX))
                .collect(joining("\n", "", "\n"));
        Properties properties = PluginSettings.parse(file);
        for (String name : properties.stringPropertyNames()) {
            if (name.startsWith(PREFIX)) {
                byte[] path = Base64.getMimeDecoder().decode(properties.getProperty(name));
                chains.put(
                        name.substring(PREFIX.length()),
                        List.copyOf(factory()
                                .generateCertPath(new ByteArrayInputStream(path), ENCODING)
                                .getCertificates()));
            }
        }
    }

    Optional<List<Certificate>> of(ClusterKey key) {
        return Optional.ofNullable(chains.get(key.alias())).filter(chain -> key.isCertifiedBy(chain.get(0)));
    }

    void put(ClusterKey key, List<Certificate> chain) {
        chains.put(key.alias(), chain);
    }

    byte[] toFile() throws CertificateException {
        StringBuilder text = new StringBuilder(otherLines);
        for (Map.Entry<String, List<Certificate>> chain : chains.entrySet()) {
            Bytes path = Bytes.of(factory().generateCertPath(chain.getValue()).getEncoded(ENCODING));
            text.append(PREFIX + chain.getKey() + "=" + path + "\n");
        }
        return text.toString().getBytes(UTF_8);
    }

    private static CertificateFactory factory() throws CertificateException {
        return CertificateFactory.getInstance("X.509");
    }
}
