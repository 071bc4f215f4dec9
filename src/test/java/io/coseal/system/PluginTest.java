package io.coseal.system;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.keyfactor.util.keys.token.CryptoToken;
import com.keyfactor.util.keys.token.CryptoTokenAuthenticationFailedException;
import com.keyfactor.util.keys.token.CryptoTokenOfflineException;
import io.coseal.ejbca.CosealCryptoToken;
import io.coseal.jca.CosealProvider;
import io.coseal.jca.PluginSettings;
import io.coseal.signer.cluster.LocalSetup;
import io.coseal.signer.x509.Pem;
import io.coseal.wire.Bytes;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.statement.KeyTestMessage;
import io.coseal.wire.x509.Names;
import java.io.File;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.SignatureException;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x509.CRLNumber;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.cert.X509v2CRLBuilder;
import org.bouncycastle.operator.ContentSigner;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(SharedCluster.class)
class PluginTest {
    private static final Path ROOT = Path.of(System.getProperty("coseal.root"));
    private static final Path JAR = ROOT.resolve("ca-plugin/target/coseal-plugin.jar");

    private static Path settings;
    private static String pin;

    @BeforeAll
    static void export(Operator operator) {
        settings = operator.newFile();
        pin = operator.run("plugin export --out", settings).ok().strip();
        operator.run("key create plugin-raw --purpose raw --alg ML-DSA-44").ok();
        operator.run("key create plugin-ca --alg ML-DSA-44").ok();
    }

    @Test
    void theTokenAndTheProviderSignACertificateACrlAndAnOcspResponse(Operator operator, @TempDir Path out)
            throws Exception {
        signInHost("src/test/target/oldest-bouncy-castle", "1.79", "fast", operator, out);
    }

    @Test
    @Tag("slow")
    void theSameInStrictModeOnTodaysBouncyCastle(Operator operator, @TempDir Path out) throws Exception {
        signInHost("signer/target/lib", "1.87", "strict", operator, out);
    }

    private static void signInHost(String libraries, String version, String mode, Operator operator, Path out)
            throws Exception {
        String alias = "host-" + version;
        Stream<Path> bouncyCastle = Stream.of(
                        ROOT.resolve(libraries).toFile().listFiles((folder, name) -> name.startsWith("bc")))
                .map(File::toPath);
        String classPath = Stream.concat(
                        Stream.of(
                                JAR,
                                ROOT.resolve("ca-plugin/ejbca-api/target/classes"),
                                ROOT.resolve("src/test/target/test-classes")),
                        bouncyCastle)
                .map(Path::toString)
                .collect(joining(File.pathSeparator));
        Approver approver = new Approver(operator);
        try (approver) {
            assertThat(Tool.java()
                            .run(
                                    "-XX:TieredStopAtLevel=1 -cp",
                                    classPath,
                                    HostCa.class.getName(),
                                    operator.file(Files.readString(settings)
                                            .replace("mode=fast", "mode=" + mode)
                                            .getBytes(UTF_8)),
                                    pin,
                                    alias,
                                    out)
                            .ok())
                    .contains("before: false", "after: true true [264] true Coseal", "BC version " + version);
        }
        assertThat(approver.approved())
                .containsExactly(
                        "Create key " + alias,
                        "Replace the policy of key " + alias,
                        "With key " + alias + ", sign a CA certificate for O=Example,CN=Host CA");
        assertThat(operator.home().client().key(alias).spec().mode()).hasToString(mode);
        Path ca = operator.file(
                Pem.certificate(Bytes.of(Files.readAllBytes(out.resolve("ca")))).getBytes(UTF_8));
        for (String way : List.of("token", "provider")) {
            Path leaf = out.resolve(way + "-leaf");
            Tool.openssl().run("verify -check_ss_sig -CAfile", ca, leaf).ok();
            assertThat(Tool.openssl()
                            .run("verify -crl_check -CAfile", ca, "-CRLfile", out.resolve(way + "-crl"), leaf)
                            .all())
                    .contains("certificate revoked");
            assertThat(Tool.openssl()
                            .run(
                                    "ocsp -no_nonce -CAfile",
                                    ca,
                                    "-issuer",
                                    ca,
                                    "-cert",
                                    leaf,
                                    "-respin",
                                    out.resolve(way + "-ocsp"))
                            .all())
                    .contains("Response verify OK", ": good");
        }
    }

    @Test
    void theJarIsSmallAndHoldsOnlyOurOwnPackages() throws IOException {
        try (JarFile jar = new JarFile(JAR.toFile())) {
            assertThat(jar.stream().map(JarEntry::getName).filter(name -> name.endsWith(".class")))
                    .isNotEmpty()
                    .allMatch(name -> name.startsWith("io/coseal/"));
            assertThat(jar.getEntry("META-INF/services/com.keyfactor.util.crypto.provider.CryptoProvider"))
                    .isNotNull();
        }
        assertThat(Files.size(JAR)).isLessThan(1_000_000);
    }

    @Test
    void aWrongPinUrlAliasOrCertificateIsNamed() throws Exception {
        assertThatThrownBy(() -> token().activate("guess".toCharArray()))
                .isInstanceOf(CryptoTokenAuthenticationFailedException.class)
                .hasMessageContaining("PIN is wrong");
        for (List<String> wrong : List.of(
                List.of("urls", "https://127.0.0.1:" + LocalSetup.freePorts(1).get(0)),
                List.of("urls", "signer"),
                List.of("certificate", "AAAA"),
                List.of("roster", ""),
                List.of("credential", "AAAA"))) {
            CryptoToken token = token(wrong.get(0), wrong.get(1));
            assertThatThrownBy(() -> token.activate(pin.toCharArray()))
                    .isInstanceOf(CryptoTokenOfflineException.class)
                    .hasMessageContaining('"' + wrong.get(0) + '"');
        }
        assertThatThrownBy(() -> token("pin", pin).getPrivateKey("nobody"))
                .hasMessageContainingAll("alias 'nobody'", "certSignKey", "plugin-raw");
    }

    @Test
    void theKeyTestWorksWithNoPolicyButNothingNearItIsSigned() throws Exception {
        CryptoToken token = token("pin", pin);
        token.testKeyPair("plugin-ca");
        assertThatThrownBy(() -> token.testKeyPair(
                        "plugin-ca", token.getPublicKey("plugin-raw"), token.getPrivateKey("plugin-ca")))
                .isInstanceOf(InvalidKeyException.class);
        String test = new String(KeyTestMessage.fresh(), US_ASCII);
        for (String near : List.of(test + "0", test.substring(1), test.replaceFirst(".$", "\n"))) {
            assertThatThrownBy(() -> sign(token.getPrivateKey("plugin-ca"), near))
                    .isInstanceOf(SignatureException.class)
                    .hasMessageContaining("refused by node 1");
        }
    }

    @Test
    void manyThreadsSignThroughASecondUrlUntilTheTokenIsDeactivated(Operator operator) throws Exception {
        CryptoToken token = token(
                "urls",
                "https://127.0.0.1:" + LocalSetup.freePorts(1).get(0) + ", "
                        + operator.home().settings().service().urls().get(0));
        assertThat(token.getTokenStatus()).isEqualTo(CryptoToken.STATUS_OFFLINE);
        token.activate(pin.toCharArray());
        PrivateKey key = token.getPrivateKey("plugin-raw");
        ExecutorService threads = Executors.newFixedThreadPool(8);
        List<Future<byte[]>> signatures = threads.invokeAll(IntStream.range(0, 16)
                .<Callable<byte[]>>mapToObj(i -> () -> sign(key, "message " + i))
                .toList());
        threads.shutdown();
        for (int i = 0; i < signatures.size(); i++) {
            assertThat(Algorithm.ML_DSA_44.verifies(
                            Bytes.of(token.getPublicKey("plugin-raw").getEncoded()),
                            ("message " + i).getBytes(UTF_8),
                            Bytes.of(signatures.get(i).get())))
                    .isTrue();
        }
        token.deactivate();
        assertThatThrownBy(() -> sign(key, "more")).hasMessageContaining("not active");
    }

    @Test
    @Tag("slow")
    void anOutageShowsAsAnOfflineTokenThatRecoversByItself(Operator operator) throws Exception {
        CryptoToken token = token();
        token.activate(pin.toCharArray());
        PrivateKey cached = token.getPrivateKey("plugin-raw");
        Cluster cluster = operator.cluster();
        cluster.kill(1);
        cluster.kill(2);
        Operator.await("an offline token", () -> token.getTokenStatus() == CryptoToken.STATUS_OFFLINE);
        assertThatThrownBy(() -> token.getPrivateKey("plugin-raw"))
                .isInstanceOf(CryptoTokenOfflineException.class)
                .hasMessageContaining("no quorum");
        cluster.kill(Cluster.SERVICE);
        cluster.up();
        Operator.await("an active token", () -> token.getTokenStatus() == CryptoToken.STATUS_ACTIVE);
        assertThat(sign(cached, "again")).hasSize(2420);
    }

    @Test
    void aNewTokenStoresItsPinsBeforeAnyKeyIsLookedUp(Operator operator) throws Exception {
        CryptoToken token = token();
        token.activate(pin.toCharArray());

        assertThat(new String(token.getTokenData(), UTF_8))
                .contains(operator.home().client().key("plugin-ca").publicKey().fingerprint());
    }

    @Test
    void theSettingsAreShortAndPinTheRoster() throws Exception {
        assertThat(settings).content().hasSizeLessThan(2000).doesNotContain(pin);
        assertThatThrownBy(() -> token("roster", "0-" + "0".repeat(64)).activate(pin.toCharArray()))
                .hasMessageContaining("not the one that \"roster\" pins");
    }

    @Test
    void ejbcasOwnKeyTestIsSignedButNothingLonger() throws Exception {
        PrivateKey key = token("pin", pin).getPrivateKey("plugin-ca");
        String sentence = "Lillan gick pa vagen ut, motte dar en katt...";

        assertThat(sign(key, sentence)).hasSize(2420);
        assertThatThrownBy(() -> sign(key, sentence + ".")).hasMessageContaining("refused by node 1");
    }

    @Test
    void aSubordinatesKeyIsOfferedAPolicyAtItsFirstCrl(Operator operator) throws Exception {
        operator.run("key create plugin-sub --alg ML-DSA-44").ok();
        PrivateKey key = token("pin", pin).getPrivateKey("plugin-sub");
        ContentSigner signer = new JcaContentSignerBuilder("ML-DSA-44")
                .setProvider(CosealProvider.NAME)
                .build(key);

        try (Approver approver = new Approver(operator)) {
            new X509v2CRLBuilder(Names.parse("CN=Sub"), new Date())
                    .setNextUpdate(Date.from(Instant.now().plusSeconds(60)))
                    .addExtension(Extension.cRLNumber, false, new CRLNumber(BigInteger.ONE))
                    .build(signer);
        }

        assertThat(operator.home().client().policy("plugin-sub").orElseThrow().issuer())
                .isEqualTo("CN=Sub");
    }

    @Test
    void anotherKeyUnderAPinnedAliasIsRefused() throws Exception {
        CryptoToken first = token("pin", pin);
        String fingerprint =
                Bytes.of(first.getPublicKey("plugin-raw").getEncoded()).fingerprint();
        CryptoToken second = new CosealCryptoToken();
        second.init(
                first.getProperties(),
                new String(first.getTokenData(), UTF_8)
                        .replace(fingerprint, "00")
                        .getBytes(UTF_8),
                1);
        assertThatThrownBy(() -> second.getPrivateKey("plugin-raw"))
                .hasMessageContaining("not the one that was pinned");
    }

    private static byte[] sign(PrivateKey key, String message) throws GeneralSecurityException {
        Signature signature = Signature.getInstance("ML-DSA", CosealProvider.NAME);
        signature.initSign(key);
        signature.update(message.getBytes(UTF_8));
        return signature.sign();
    }

    private static CryptoToken token() throws Exception {
        return token("tokenName", "test");
    }

    private static CryptoToken token(String setting, String value) throws Exception {
        Properties properties = PluginSettings.parse(Files.readAllBytes(settings));
        properties.setProperty(setting, value);
        CryptoToken token = new CosealCryptoToken();
        token.init(properties, null, 1);
        return token;
    }
}
