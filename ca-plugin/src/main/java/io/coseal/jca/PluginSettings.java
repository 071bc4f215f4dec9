package io.coseal.jca;

import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.crypto.PassphraseSealedSecret;
import io.coseal.wire.json.Json;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.ServiceAddress;
import java.io.IOException;
import java.io.StringReader;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Properties;
import java.util.function.Function;

/**
 * The plugin's properties file.
 *
 * @param credential the requester's identity, under the PIN
 * @param approvalWait how long a call may wait for the administrators
 * @param tolerance of the keys that the plugin creates, as is {@code mode}
 */
public record PluginSettings(
        ServiceAddress service,
        Roster roster,
        PassphraseSealedSecret credential,
        Duration approvalWait,
        KeySpec.SigningMode mode,
        int tolerance) {
    private static final int VERSION = 1;

    /** Under the five minutes after which EJBCA's transactions end. */
    private static final int APPROVAL_SECONDS = 240;

    public static PluginSettings of(ServiceAddress service, Roster roster, Identity requester, char[] pin) {
        Duration approvalWait = Duration.ofSeconds(APPROVAL_SECONDS);
        return new PluginSettings(service, roster, requester.lock(pin), approvalWait, KeySpec.SigningMode.FAST, 1);
    }

    public static PluginSettings from(Properties properties) {
        if (setting(properties, "version", Integer::valueOf) != VERSION) {
            throw Problem.INVALID.because("\"version\" is of a later Coseal. Update the plugin's jar.");
        }
        return new PluginSettings(
                new ServiceAddress(
                        setting(properties, "urls", urls -> List.of(urls.split("[,\\s]+"))),
                        setting(properties, "certificate", text -> Bytes.of(decode(text)))),
                setting(properties, "roster", text -> Roster.of(Json.read(decode(text), Roster.History.class))),
                setting(properties, "credential", text -> Json.read(decode(text), PassphraseSealedSecret.class)),
                Duration.ofSeconds(setting(properties, "approvalSeconds", Integer::valueOf)),
                setting(properties, "mode", text -> Json.read(Json.write(text), KeySpec.SigningMode.class)),
                setting(properties, "tolerate", Integer::valueOf));
    }

    /** Reads a file in any Unicode encoding. */
    public static Properties parse(byte[] file) {
        Properties properties = new Properties();
        try {
            properties.load(new StringReader(Text.decode(file)));
        } catch (IOException | IllegalArgumentException e) {
            throw Problem.INVALID.because(
                    "the settings are not a properties file. Write one with 'coseal plugin export'.", e);
        }
        return properties;
    }

    public String toFile() {
        return """
        # Coseal's plugin. The credential opens only with its PIN.
        version=%s
        # Replicas of the signer service, separated by commas.
        urls=%s
        # How long to wait for administrators to approve a new key or a CA certificate.
        approvalSeconds=%s
        # What kind of keys to create.
        mode=%s
        tolerate=%s
        certificate=%s
        credential=%s
        roster=%s
        """.formatted(
                        VERSION,
                        String.join(",", service.urls()),
                        approvalWait.toSeconds(),
                        mode,
                        tolerance,
                        service.certificate(),
                        Bytes.of(Json.bytes(credential)),
                        Bytes.of(Json.bytes(roster.history())));
    }

    private static <T> T setting(Properties properties, String name, Function<String, T> parser) {
        String text = properties.getProperty(name, "").strip();
        try {
            if (!text.isEmpty()) {
                return parser.apply(text);
            }
        } catch (IllegalArgumentException | CosealException e) {
            throw Problem.INVALID.because(
                    "the setting \"" + name + "\" is malformed. Compare it with what 'coseal plugin export' writes.",
                    e);
        }
        throw Problem.INVALID.because(
                "the setting \"" + name + "\" is missing. Use the file that 'coseal plugin export' writes.");
    }

    private static byte[] decode(String base64) {
        return Base64.getDecoder().decode(base64.replaceAll("\\s", ""));
    }
}
