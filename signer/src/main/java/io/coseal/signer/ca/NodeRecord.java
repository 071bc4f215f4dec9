package io.coseal.signer.ca;

import io.coseal.wire.Bytes;
import io.coseal.wire.statement.Fact;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.x509.Revocation;
import java.util.List;
import java.util.Optional;

/** The record that counts, of which the database is only a copy. */
public interface NodeRecord {
    boolean isCaughtUp();

    /** @throws CosealException if the database may still be behind after a short wait */
    void awaitCaughtUp();

    /** Copies what either side lacks. Gives the nodes that are up, and may still lack something. */
    List<Integer> catchUp();

    /** The same, having first made the revocations in the certificates' rows and those in the entries agree. */
    void repair();

    /** The same, for as many rounds as a great many new revocations take. */
    void handOver();

    /** For when a CA's key or chain has changed. */
    void publishCas();

    /** Passes a certificate on to the nodes that did not sign it, without waiting. */
    void share(Bytes digest);

    /**
     * Stores it at every node that is up, and then in the database. Gives each node's {@link Statement.History}.
     *
     * @param order the caller's signed {@link Statement.RevocationOrder}
     */
    List<Signed> revoke(Fact.Revocations fact, Optional<Signed> order);

    /** The same for many. Gives each node's {@link Statement.Receipt}. */
    List<Signed> revokeAll(Fact.Revocations fact, Optional<Signed> order);

    /** The same for one that the database has already. */
    List<Signed> confirm(String key, Revocation revocation);
}
