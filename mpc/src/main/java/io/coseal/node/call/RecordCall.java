package io.coseal.node.call;

import io.coseal.node.record.Bucket;
import io.coseal.node.record.Entry;
import io.coseal.wire.Bytes;
import io.coseal.wire.json.TypeTag;
import io.coseal.wire.statement.Signed;
import java.util.List;
import java.util.Optional;

/** A service's request about a node's record. */
public sealed interface RecordCall {
    /** Answered by {@link Reply.Holdings}. */
    @TypeTag("Summarize")
    record Summarize() implements RecordCall {}

    /** Answered by a {@link Reply.Result}, as {@link Bucket#join} writes it. */
    @TypeTag("ListIds")
    record ListIds(Bucket bucket) implements RecordCall {}

    /** Answered by {@link Reply.Entries}. */
    @TypeTag("ReadEntries")
    record ReadEntries(Entry.Kind kind, Bytes ids) implements RecordCall {}

    @TypeTag("KeepEntries")
    record KeepEntries(List<Entry> entries) implements RecordCall {}

    /** Answered by {@link Reply.Crl}. */
    @TypeTag("ReadCrl")
    record ReadCrl(String key) implements RecordCall {}

    /** The CRL's signed part follows the call in its frame. */
    @TypeTag("KeepCrl")
    record KeepCrl(String key, Bytes signature) implements RecordCall {}

    /** Answered by an {@link Reply.Attestation} of a {@link Statement.History}. */
    @TypeTag("Revoke")
    record Revoke(Entry.Stated revocation, Optional<Signed> order) implements RecordCall {}

    /** Answered by an {@link Reply.Attestation} of a {@link Statement.Receipt}. */
    @TypeTag("RevokeAll")
    record RevokeAll(Entry.Stated revocations, Optional<Signed> order) implements RecordCall {}

    /** Answered by an {@link Reply.Attestation} of a {@link Statement.History}. */
    @TypeTag("AttestHistory")
    record AttestHistory(String key, String serial) implements RecordCall {}

    /** Answered by an {@link Reply.Attestation} of a {@link Statement.Witnessed}. */
    @TypeTag("Witness")
    record Witness(Signed approval) implements RecordCall {}

    /** Answered by an {@link Reply.Attestation} of a {@link Statement.Receipt}. */
    @TypeTag("Decide")
    record Decide(Entry.Stated decision) implements RecordCall {}
}
