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
import java.util.Optional;
import java.util.Properties;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The plugin's properties file. Version 1 holds the whole roster. Version 2 only pins it, since EJBCA prints and logs a
 * token's properties.
 *
 * @param roster as the file has it
 * @param credential the requester's identity, under the PIN
 * @param approvalWait how long a call may wait for the administrators
 * @param tolerance of the keys that the plugin creates, as is {@code mode}
 */
public record PluginSettings(
        int version,
        ServiceAddress service,
        String roster,
        PassphraseSealedSecret credential,
        Duration approvalWait,
        KeySpec.SigningMode mode,
        int tolerance) {
    private static final int WITH_ROSTER = 1;
    private static final int WITH_PIN = 2;

    /** Under the five minutes after which EJBCA's transactions end. */
    private static final Duration APPROVAL_WAIT = Duration.ofMinutes(4);

    public static PluginSettings of(ServiceAddress service, Roster roster, Identity requester, char[] pin) {
        String pinned = RosterPin.of(roster.history()).toString();
        return new PluginSettings(
                WITH_PIN, service, pinned, requester.lockSeed(pin), APPROVAL_WAIT, KeySpec.SigningMode.FAST, 1);
    }

    /** The form that the first release's jar reads too. */
    public static PluginSettings withRoster(ServiceAddress service, Roster roster, Identity requester, char[] pin) {
        String whole = Bytes.of(Json.bytes(roster.history())).toString();
        return new PluginSettings(
                WITH_ROSTER, service, whole, requester.lock(pin), APPROVAL_WAIT, KeySpec.SigningMode.FAST, 1);
    }

    public static PluginSettings from(Properties properties) {
        int version = setting(properties, "version", Integer::valueOf);
        if (version != WITH_ROSTER && version != WITH_PIN) {
            throw Problem.INVALID.because("\"version\" is of a later Coseal. Update the plugin's jar.");
        }
        return new PluginSettings(
                version,
                new ServiceAddress(
                        setting(properties, "urls", urls -> List.of(urls.split("[,\\s]+"))),
                        setting(properties, "certificate", text -> Bytes.of(decode(text)))),
                setting(
                        properties,
                        "roster",
                        text -> version == WITH_PIN
                                ? RosterPin.parse(text).toString()
                                : Bytes.of(Json.bytes(rosterIn(text).history())).toString()),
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
                        version,
                        String.join(",", service.urls()),
                        approvalWait.toSeconds(),
                        mode,
                        tolerance,
                        service.certificate(),
                        Bytes.of(Json.bytes(credential)),
                        roster);
    }

    /** Empty if the PIN is wrong. */
    Optional<Identity> unlock(char[] pin) {
        return version == WITH_PIN ? Identity.unlockSeed(credential, pin) : Identity.unlock(credential, pin);
    }

    /** @param service is asked only if the file does not hold the roster */
    Roster openRoster(Supplier<Roster.History> service) {
        return version == WITH_PIN ? RosterPin.parse(roster).open(service.get()) : rosterIn(roster);
    }

    private static Roster rosterIn(String base64) {
        return Roster.of(Json.read(decode(base64), Roster.History.class));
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
