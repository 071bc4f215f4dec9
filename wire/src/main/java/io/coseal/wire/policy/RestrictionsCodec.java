package io.coseal.wire.policy;

import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.json.Json;
import java.util.List;
import java.util.stream.Stream;

/**
 * Carries {@link Restrictions} inside a signed {@link Policy}, as one entry of {@code permittedNames.email}.
 *
 * <p>Released clients refuse a policy with an unknown field, and then cannot even list keys. Of an email entry
 * they check only what follows the last {@code @}. They show it to administrators and keep it through an edit.
 * It permits no address, as none has a space.
 */
final class RestrictionsCodec {
    private static final String SUFFIX = " @restrictions.invalid";

    private RestrictionsCodec() {}

    static boolean is(String entry) {
        return entry.endsWith(SUFFIX);
    }

    static Restrictions read(List<String> email) {
        List<String> entries = email.stream().filter(RestrictionsCodec::is).toList();
        if (entries.isEmpty()) {
            return Restrictions.NONE;
        }
        if (entries.size() > 1) {
            throw Problem.INVALID.because("two entries of \"email\" end in" + SUFFIX + ". Keep one.");
        }
        String entry = entries.get(0);
        try {
            return Json.read(entry.substring(0, entry.length() - SUFFIX.length()), Restrictions.class);
        } catch (CosealException e) {
            throw Problem.INVALID.because(
                    "the policy has rules that this Coseal cannot read (" + e.getMessage()
                            + "). Upgrade it, or set another policy.",
                    e);
        }
    }

    /** A policy with no restrictions has no entry, and so is byte for byte what a released client would write. */
    static List<String> write(List<String> addresses, Restrictions restrictions) {
        return restrictions.equals(Restrictions.NONE)
                ? addresses
                : Stream.concat(addresses.stream(), Stream.of(Json.write(restrictions) + SUFFIX))
                        .toList();
    }
}
