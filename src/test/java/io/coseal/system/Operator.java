package io.coseal.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.signer.cli.Console;
import io.coseal.signer.cli.Coseal;
import io.coseal.signer.cluster.HomeFolder;
import io.coseal.signer.x509.Certificates;
import io.coseal.signer.x509.Pem;
import io.coseal.wire.Pause;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.x509.Serials;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.bouncycastle.cert.X509CertificateHolder;

/** Someone with a home folder, who types commands. */
record Operator(HomeFolder home) {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    Result run(Object... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Coseal.run(
                new Console(home, new PrintWriter(out, true), new PrintWriter(err, true)),
                Tool.words(arguments).toArray(String[]::new));
        return new Result(status, out.toString(), err.toString());
    }

    /** The shared cluster's processes, or its containers. */
    Cluster cluster() {
        return Cluster.of(home);
    }

    /** Saves what a command prints. */
    Path save(Object... arguments) {
        return file(run(arguments).ok().getBytes(UTF_8));
    }

    Path file(byte[] content) {
        Path file = newFile();
        DurableFiles.writeBytes(file, content);
        return file;
    }

    Path newFile() {
        return home.path().resolve("file-" + UUID.randomUUID());
    }

    /** Gives the CA's certificate. */
    Path createCa(String name, Object... options) {
        run(Stream.concat(
                                Stream.of("ca init " + name + " --subject", "CN=" + name + " CA,O=Example"),
                                Stream.of(options))
                        .toArray())
                .ok();
        return save("ca cert " + name);
    }

    /** A request that OpenSSL makes, with its key beside it as {@link #keyOf}. */
    Path request(String subject, Object... options) {
        Path request = newFile();
        Tool.openssl()
                .run(Stream.concat(
                                Stream.of(
                                        "req -new -utf8 -noenc -newkey ML-DSA-44 -subj",
                                        subject,
                                        "-keyout",
                                        keyOf(request),
                                        "-out",
                                        request),
                                Stream.of(options))
                        .toArray())
                .ok();
        return request;
    }

    static Path keyOf(Path request) {
        return Path.of(request + ".key");
    }

    static X509CertificateHolder read(Path certificate) {
        return Certificates.read(DurableFiles.readBytes(certificate, Pem.LARGEST_FILE))
                .get(0);
    }

    static String serialOf(Path certificate) {
        return Serials.hex(read(certificate).getSerialNumber());
    }

    String url(String path) {
        return home.settings().publicUrl() + path;
    }

    HttpResponse<byte[]> fetch(HttpRequest.Builder request) {
        return HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray())
                .join();
    }

    HttpResponse<byte[]> fetch(String path) {
        return fetch(HttpRequest.newBuilder(URI.create(url(path))));
    }

    static void await(String what, BooleanSupplier condition) {
        await(what, Duration.ofMinutes(2), condition);
    }

    static void await(String what, Duration patience, BooleanSupplier condition) {
        Instant end = Instant.now().plus(patience);
        while (!condition.getAsBoolean()) {
            assertThat(Instant.now()).as("waiting for " + what).isBefore(end);
            Pause.of(Duration.ofMillis(200));
        }
    }
}
