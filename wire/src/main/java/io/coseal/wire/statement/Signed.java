package io.coseal.wire.statement;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.json.Json;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A {@link Statement}'s exact bytes, and signatures on them. Only a {@link Roster} can say what they are worth. */
public record Signed(Bytes statement, List<Endorsement> endorsements) {
    private static final int MOST_ENDORSEMENTS = 128;
    /** Administrators approve by id, so no one may be able to find two statements that share one. */
    private static final int ID_DIGITS = 32;

    private static final byte[] DOMAIN = "coseal statement 1\n".getBytes(US_ASCII);

    public record Endorsement(String signer, Bytes signature) {}

    public Signed {
        if (endorsements.size() > MOST_ENDORSEMENTS) {
            throw Problem.INVALID.because("a statement has at most " + MOST_ENDORSEMENTS + " signatures");
        }
    }

    /** Reads the statement without checking any signature. */
    public <T extends Statement> T unverified(Class<T> type) {
        return Json.read(statement.toArray(), type);
    }

    /** The same for one of several nodes' words, of which one that is garbled must not spoil the others. */
    public <T extends Statement> Optional<T> ifReadable(Class<T> type) {
        try {
            return Optional.of(unverified(type));
        } catch (CosealException e) {
            return Optional.empty();
        }
    }

    /** How one statement names another. */
    public Bytes digest() {
        return Bytes.digestOf(statement.toArray());
    }

    /** Short, for people to pass on. */
    public String id() {
        return statement.fingerprint().substring(0, ID_DIGITS);
    }

    /** Those of the candidates whose signatures verify, each once. */
    public List<PublicIdentity> signersAmong(List<PublicIdentity> candidates) {
        byte[] signed = signedBytes();
        return candidates.stream()
                .filter(candidate -> endorsements.stream()
                        .filter(endorsement -> endorsement.signer.equals(candidate.name()))
                        .limit(1)
                        .anyMatch(e -> PublicIdentity.ALGORITHM.verifies(candidate.publicKey(), signed, e.signature)))
                .toList();
    }

    public boolean isSignedBy(PublicIdentity candidate) {
        return !signersAmong(List.of(candidate)).isEmpty();
    }

    /** Drops every signature that does not verify as one of the candidates', and any second one in a name. */
    public Signed verifiedAmong(List<PublicIdentity> candidates) {
        Set<String> signers = signersAmong(candidates).stream()
                .map(PublicIdentity::name)
                .collect(Collectors.toCollection(HashSet::new));
        List<Endorsement> kept = endorsements.stream()
                .filter(endorsement -> signers.remove(endorsement.signer))
                .toList();
        return new Signed(statement, kept);
    }

    /** Keeps only the first signature in that name, which is the one that {@link #signersAmong} tries. */
    public Signed endorsedBy(PublicIdentity signer) {
        return new Signed(
                statement,
                endorsements.stream()
                        .filter(endorsement -> endorsement.signer.equals(signer.name()))
                        .limit(1)
                        .toList());
    }

    /** Adds the signatures of another copy of the same statement. */
    public Signed merge(Signed other) {
        if (!statement.equals(other.statement)) {
            throw Problem.CONFLICT.because("the signatures are on different statements");
        }
        Map<String, Endorsement> bySigner = new LinkedHashMap<>();
        Stream.concat(endorsements.stream(), other.endorsements.stream()).forEach(e -> bySigner.put(e.signer, e));
        return new Signed(statement, List.copyOf(bySigner.values()));
    }

    public byte[] signedBytes() {
        return org.bouncycastle.util.Arrays.concatenate(DOMAIN, statement.toArray());
    }

    public boolean saysTheSameAs(Signed other) {
        return statement.equals(other.statement);
    }
}
