package io.coseal.wire.statement;

import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.json.TypeTag;
import io.coseal.wire.policy.AcmePolicy;
import io.coseal.wire.policy.Credential;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.x509.RevocationReason;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** What a {@link Proposal} asks for. */
public sealed interface Act {
    /**
     * @param policy the first policy of a {@code ca} key, which signs nothing until it has one
     * @param imported present if an administrator is to bring the key, and the nodes not to generate it
     */
    @TypeTag("CreateKey")
    record CreateKey(KeySpec spec, List<Integer> nodes, Optional<Policy> policy, Optional<Origin> imported)
            implements Act {
        @Override
        public boolean isKnownToFirstRelease() {
            return spec.isKnownToFirstRelease();
        }

        public CreateKey(KeySpec spec, List<Integer> nodes, Optional<Policy> policy) {
            this(spec, nodes, policy, Optional.empty());
        }

        public CreateKey {
            spec.requireEnough(nodes);
            if (imported.isPresent() && spec.trust().isOffline()) {
                throw Problem.INVALID.because(
                        "a custodian key is generated, never imported. Create one, and cross-certify it.");
            }
            if (policy.isPresent() && spec.purpose() != KeySpec.Purpose.CA) {
                throw Problem.INVALID.because("only a key of purpose ca has a policy");
            }
        }
    }

    /** Moves the key to these nodes and this tolerance. The other fields repeat what must not change.
     *
     * @param policy of a custodian key, as no earlier node is there to vouch for it
     */
    @TypeTag("Reshare")
    record Reshare(KeySpec spec, List<Integer> nodes, boolean imported, Bytes publicKey, Optional<Policy> policy)
            implements Act {
        public Reshare {
            spec.requireEnough(nodes);
        }

        /** @param trusted only its trust model counts */
        public static Reshare of(KeyRecord key, List<Integer> nodes, KeySpec trusted) {
            return new Reshare(
                    key.spec().withTrustOf(trusted), nodes, key.imported(), key.publicKey(), Optional.empty());
        }

        @Override
        public boolean isKnownToFirstRelease() {
            return spec.isKnownToFirstRelease();
        }

        public Reshare with(Optional<Policy> other) {
            return new Reshare(spec, nodes, imported, publicKey, other);
        }
    }

    /** New shares for the same nodes, once. */
    @TypeTag("Refresh")
    record Refresh() implements Act {}

    /** New shares for the same nodes, whenever they are this old. Zero ends that, and so does a {@link Reshare}. */
    @TypeTag("ScheduleRefresh")
    record ScheduleRefresh(long everySeconds) implements Act {
        public boolean isDue(KeyRecord key, Instant now) {
            return everySeconds > 0 && Duration.between(key.epoch().made(), now).toSeconds() >= everySeconds;
        }
    }

    @TypeTag("SetRoster")
    record SetRoster(Membership membership) implements Act {}

    @TypeTag("SetPolicy")
    record SetPolicy(Policy policy) implements Act {}

    /**
     * Signs exactly these bytes: a CA certificate, or the key's own certificate request.
     *
     * @param newCa the CA of this service that the certificate is for, if it is for one
     */
    @TypeTag("SignForCa")
    record SignForCa(Bytes toBeSigned, Optional<NewCa> newCa) implements Act {
        @Override
        public boolean isKnownToFirstRelease() {
            return newCa.flatMap(NewCa::generation).isEmpty();
        }
    }

    /** Makes a key that has a certificate already, and the chain above that, into a CA of this service. */
    @TypeTag("AdoptCa")
    record AdoptCa(String name, List<Bytes> chain) implements Act {
        public AdoptCa {
            Text.requireName("a CA", name);
        }
    }

    /** Lets every signing set that failed a check before this proposal was made work again. */
    @TypeTag("ClearQuarantine")
    record ClearQuarantine() implements Act {}

    /** Replaces any earlier credential of that name. */
    @TypeTag("AddCredential")
    record AddCredential(Credential credential) implements Act {
        @Override
        public Optional<String> setting() {
            return Optional.of(settingOf(credential.name()));
        }

        public static String settingOf(String credential) {
            return "credential " + credential;
        }
    }

    @TypeTag("RemoveCredential")
    record RemoveCredential(String name) implements Act {
        public RemoveCredential {
            Text.requireName("a credential", name);
        }

        @Override
        public Optional<String> setting() {
            return Optional.of(AddCredential.settingOf(name));
        }
    }

    /**
     * From now on, and for good, revoking a CA's certificate takes a {@link RevokeCa}.
     *
     * @param earlier the serials of those that are revoked already, which a node or a service may yet have to catch up on
     */
    @TypeTag("RequireRevocationQuorum")
    record RequireRevocationQuorum(List<String> earlier) implements Act {
        public static final String SETTING = "revocation quorum";

        @Override
        public Optional<String> setting() {
            return Optional.of(SETTING);
        }
    }

    /** Revokes the CA certificate with this signed part. The proposal's key is its issuer's. */
    @TypeTag("RevokeCa")
    record RevokeCa(Bytes toBeSigned, RevocationReason reason) implements Act {
        public RevokeCa {
            if (!reason.isFinal()) {
                throw Problem.INVALID.because(
                        "a CA's certificate cannot be put on hold. Revoke it for good, or retire the CA.");
            }
        }
    }

    /** From now on, and for good, the CA's keys sign only CRLs and their OCSP responders' certificates. */
    @TypeTag("RetireCa")
    record RetireCa(String name) implements Act {
        public RetireCa {
            Text.requireName("a CA", name);
        }

        @Override
        public Optional<String> setting() {
            return Optional.of("retirement " + name);
        }
    }

    /** From now on, and for good, the CA's keys may sign CRLs that cover only a partition. */
    @TypeTag("PartitionCrls")
    record PartitionCrls(String ca) implements Act {
        public PartitionCrls {
            Text.requireName("a CA", ca);
        }

        @Override
        public Optional<String> setting() {
            return Optional.of("partitions " + ca);
        }

        @Override
        public boolean needsWitnesses() {
            return true;
        }
    }

    /** Each node erases its shares of the key, now or when it is back. The name is not used again. */
    @TypeTag("DeleteKey")
    record DeleteKey(String name, Bytes publicKey) implements Act {
        public DeleteKey {
            Text.requireName("a key", name);
        }

        @Override
        public Optional<String> setting() {
            return Optional.of(settingOf(name));
        }

        public static String settingOf(String key) {
            return "deletion " + key.toLowerCase(Locale.ROOT);
        }

        public boolean isOf(KeyRecord key) {
            return key.name().equals(name) && key.publicKey().equals(publicKey);
        }
    }

    /** @param policy absent to turn ACME off */
    @TypeTag("SetAcme")
    record SetAcme(String ca, Optional<AcmePolicy> policy) implements Act {
        public SetAcme {
            Text.requireName("a CA", ca);
        }

        @Override
        public Optional<String> setting() {
            return Optional.of(settingOf(ca));
        }

        @Override
        public boolean needsWitnesses() {
            return policy.isPresent();
        }

        public static String settingOf(String ca) {
            return "acme " + ca;
        }
    }

    /** Only the service goes by it. To the nodes, an EST user is a credential. */
    @TypeTag("SetEst")
    record SetEst(String ca, boolean enabled) implements Act {
        public SetEst {
            Text.requireName("a CA", ca);
        }

        @Override
        public Optional<String> setting() {
            return Optional.of(settingOf(ca));
        }

        public static String settingOf(String ca) {
            return "est " + ca;
        }
    }

    /** What this decides for the whole cluster, if the nodes keep it on record. The latest act on a setting counts. */
    default Optional<String> setting() {
        return Optional.empty();
    }

    /** Whether this setting would do harm if it were made with the stolen keys of administrators who have left. */
    default boolean needsWitnesses() {
        return this instanceof AddCredential || this instanceof RetireCa || this instanceof DeleteKey;
    }

    /** That release's commands and plugins fail on a list of proposals that holds any other act. */
    default boolean isKnownToFirstRelease() {
        return setting().isEmpty() && !(this instanceof RevokeCa);
    }

    /** @param importer the one administrator who may deliver the shares */
    record Origin(Bytes publicKey, String importer) {}

    /** @param generation present from a CA's second key on */
    record NewCa(String name, String key, Optional<Integer> generation) {
        public NewCa {
            Text.requireName("a CA", name);
            Text.requireName("a key", key);
            if (generation.filter(number -> number < 2).isPresent()) {
                throw Problem.INVALID.because("a later generation of a CA has a number from 2");
            }
        }

        public NewCa(String name, String key) {
            this(name, key, Optional.empty());
        }

        public static NewCa of(String name, String key, int number) {
            return new NewCa(name, key, Optional.of(number).filter(later -> later != 1));
        }

        /** A generation's name in public URLs. No CA's name has a tilde. */
        public static String address(String ca, int number) {
            return number == 1 ? ca : ca + "~" + number;
        }

        public int number() {
            return generation.orElse(1);
        }
    }
}
