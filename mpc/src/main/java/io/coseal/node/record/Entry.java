package io.coseal.node.record;

import io.coseal.wire.Bytes;
import io.coseal.wire.Text;
import io.coseal.wire.json.TypeTag;
import io.coseal.wire.statement.Fact;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import java.util.Optional;

/** One item of the record. {@link EntryCheck} says what makes it true. */
public sealed interface Entry {
    /** In the order of copying, as each kind is judged by those before it. */
    enum Kind {
        CA,
        CERTIFICATE,
        REVOCATIONS,
        DECISION,
        DRAFT
    }

    Kind kind();

    /** SHA-512 of what is signed. */
    Bytes id();

    /** On the word of whoever passes it on. The audit logs hold the proof. */
    record Origin(Optional<String> caller, String profile) {
        public Origin {
            caller.ifPresent(name -> Text.requireName("a caller", name));
            Text.requireName("a profile", profile);
        }
    }

    @TypeTag("Certificate")
    record Issued(String key, Bytes toBeSigned, Bytes signature, Origin origin) implements Entry {
        @Override
        public Kind kind() {
            return Kind.CERTIFICATE;
        }

        @Override
        public Bytes id() {
            return Bytes.digestOf(toBeSigned.toArray());
        }
    }

    /**
     * A certificate that a node began to sign. A cheating node may have the signature, so it must be revocable.
     *
     * @param request the signed {@link Statement.SignRequest}
     */
    @TypeTag("Draft")
    record Begun(String key, Bytes toBeSigned, Signed request, Origin origin) implements Entry {
        @Override
        public Kind kind() {
            return Kind.DRAFT;
        }

        @Override
        public Bytes id() {
            return Bytes.digestOf(toBeSigned.toArray());
        }
    }

    /** @param signed the service's {@link Statement.Recorded} */
    @TypeTag("Fact")
    record Stated(Signed signed) implements Entry {
        public Fact fact() {
            return signed.unverified(Statement.Recorded.class).fact();
        }

        @Override
        public Kind kind() {
            Fact fact = fact();
            return fact instanceof Fact.Ca
                    ? Kind.CA
                    : fact instanceof Fact.Revocations ? Kind.REVOCATIONS : Kind.DECISION;
        }

        @Override
        public Bytes id() {
            return signed.digest();
        }
    }
}
