package io.coseal.wire.policy;

import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.x509.IpRange;
import io.coseal.wire.x509.Names;
import java.util.List;
import java.util.stream.Stream;

/**
 * The names that a certificate may hold. An empty list permits none of that kind, and {@code "*"} any.
 *
 * @param dns domains, each with all that is below it
 * @param ip addresses, or ranges such as 10.0.0.0/8
 * @param email whole addresses, or domains with all that is below them. Read it by {@link #mailboxes}.
 * @param uri domains of a URI's host
 * @param subjects distinguished names that a subject must end in, such as O=Example,C=US
 * @param other whether other kinds of alternative name are allowed, such as Microsoft's UPN
 */
public record PermittedNames(
        List<String> dns, List<String> ip, List<String> email, List<String> uri, List<String> subjects, boolean other) {
    public static final String WILDCARD = "*";
    public static final PermittedNames ANY = new PermittedNames(
            List.of(WILDCARD), List.of(WILDCARD), List.of(WILDCARD), List.of(WILDCARD), List.of(WILDCARD), true);

    public PermittedNames {
        named(dns).forEach(PermittedNames::requireDomain);
        named(uri).forEach(PermittedNames::requireDomain);
        named(email).forEach(entry -> requireDomain(entry.substring(entry.lastIndexOf('@') + 1)));
        named(ip).forEach(IpRange::parse);
        named(subjects).forEach(Names::parse);
    }

    /** The entries of {@code email}, without the one that carries a policy's {@link Restrictions}. */
    public List<String> mailboxes() {
        return email.stream().filter(entry -> !RestrictionsCodec.is(entry)).toList();
    }

    /** A directory name is judged as a subject. So where only subjects are open, it would get past the other lists. */
    public boolean leaveRoomForDirectoryNames() {
        return other || !subjects.contains(WILDCARD);
    }

    private static Stream<String> named(List<String> entries) {
        return entries.stream().filter(entry -> !entry.equals(WILDCARD));
    }

    private static void requireDomain(String entry) {
        if (!Names.isHostName(entry)) {
            throw Problem.INVALID.because("'" + Text.brief(entry)
                    + "' is not a domain. Write example.com, which covers all that is below it too.");
        }
    }
}
