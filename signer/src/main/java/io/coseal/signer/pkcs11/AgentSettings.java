package io.coseal.signer.pkcs11;

import io.coseal.jca.PluginSettings;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.json.DurableFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;

/**
 * The file that 'coseal pkcs11 export' writes: the plugin's settings, and the agent's own. The module reads only the socket.
 *
 * @param users those who may connect, beside the agent's own
 * @param objects the file for what clients store
 */
public record AgentSettings(PluginSettings cluster, Path socket, List<String> users, Path objects) {
    /** Linux allows 107 bytes, and the JDK one less. */
    private static final int LONGEST_SOCKET = 106;

    private static final int LARGEST_FILE = 1 << 20;

    public AgentSettings {
        if (!canBeSocket(socket)) {
            throw Problem.INVALID.because("the socket's path must be absolute, of at most " + LONGEST_SOCKET
                    + " printable ASCII characters, and have no backslash. Choose another with --socket.");
        }
        users.forEach(user -> Text.requireName("a user", user.replaceFirst("^_", "")));
    }

    /** Beside the file, or else in the user's home. Never where another user could take its place. */
    public static AgentSettings at(Path file, PluginSettings cluster, Optional<Path> socket, List<String> users) {
        Path chosen = socket.map(Path::toAbsolutePath)
                .or(() -> Optional.of(Path.of(file.toAbsolutePath().normalize() + ".sock"))
                        .filter(AgentSettings::canBeSocket))
                .orElseGet(() -> Path.of(
                        System.getProperty("user.home"),
                        ".coseal-" + Bytes.random(4).hex() + ".sock"));
        return new AgentSettings(cluster, chosen, users, objectsOf(file));
    }

    public static AgentSettings read(Path file) {
        byte[] bytes = DurableFiles.readBytes(file, LARGEST_FILE);
        try {
            Properties properties = PluginSettings.parse(bytes);
            String socket = properties.getProperty("socket", "").strip();
            if (socket.isEmpty()) {
                throw Problem.INVALID.because(
                        "the setting \"socket\" is missing. Use the file that 'coseal pkcs11 export' writes.");
            }
            List<String> users = Stream.of(properties.getProperty("users", "").split("[,\\s]+"))
                    .filter(user -> !user.isEmpty())
                    .toList();
            return new AgentSettings(PluginSettings.from(properties), Path.of(socket), users, objectsOf(file));
        } catch (CosealException e) {
            throw e.in(file);
        }
    }

    public String toFile() {
        return """
            # The PKCS#11 module reads only this line.
            socket=%s
            # Who may connect beside the agent's own user, separated by commas.
            users=%s
            """.formatted(socket, String.join(",", users)) + cluster.toFile();
    }

    private static Path objectsOf(Path file) {
        return Path.of(file + ".objects.json");
    }

    private static boolean canBeSocket(Path path) {
        return path.toString().matches("/[ -~&&[^\\\\]]{1," + (LONGEST_SOCKET - 1) + "}");
    }
}
