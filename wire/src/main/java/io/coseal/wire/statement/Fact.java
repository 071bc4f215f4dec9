package io.coseal.wire.statement;

import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.json.TypeTag;
import io.coseal.wire.x509.Revocation;
import java.util.List;
import java.util.Optional;

/**
 * Something that the nodes keep on record beside certificates and CRLs. The service signs it, so that no node can invent
 * one. What takes the administrators' word carries their approval too.
 */
public sealed interface Fact {
    /**
     * A key belongs to a built-in CA, and has this chain.
     *
     * @param sequence the service's clock in milliseconds; the highest counts
     * @param keyRecord of any epoch
     * @param chain empty while the CA waits for its certificate
     */
    @TypeTag("Ca")
    record Ca(
            String name,
            int generation,
            long sequence,
            Signed keyRecord,
            Signed keyCharter,
            Approval charter,
            Optional<Signed> installation,
            List<Bytes> chain)
            implements Fact {
        public KeyRecord key() {
            return keyRecord.unverified(KeyRecord.class);
        }
    }

    /**
     * @param caller empty for those from before the nodes kept a record, or from an adopted CA's last CRL
     * @param approval of an {@link Act.RevokeCa}
     */
    @TypeTag("Revocations")
    record Revocations(String key, List<Revocation> entries, Optional<String> caller, Optional<Approval> approval)
            implements Fact {
        public static final int MOST_ENTRIES = 1000;

        public Revocations {
            Text.requireName("a key", key);
            caller.ifPresent(name -> Text.requireName("a caller", name));
            if (entries.isEmpty() || entries.size() > MOST_ENTRIES) {
                throw Problem.INVALID.because("a record holds 1 to " + MOST_ENTRIES + " revocations");
            }
        }
    }

    /** @param approval of an act that has an {@link Act#setting} */
    @TypeTag("Decision")
    record Decision(Approval approval) implements Fact {}
}
