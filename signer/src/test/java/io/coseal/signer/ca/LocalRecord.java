package io.coseal.signer.ca;

import io.coseal.signer.store.CaRepository;
import io.coseal.signer.store.Database;
import io.coseal.signer.store.RevocationRepository;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.statement.Fact;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.x509.Revocation;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A record with no nodes behind it, which a test can put behind. */
final class LocalRecord implements NodeRecord {
    final List<String> remedies = new ArrayList<>();
    boolean caughtUp = true;
    private final Database database;

    LocalRecord(Database database) {
        this.database = database;
    }

    @Override
    public boolean isCaughtUp() {
        return caughtUp;
    }

    @Override
    public void awaitCaughtUp() {
        if (!caughtUp) {
            throw Problem.UNAVAILABLE.because("catching up");
        }
    }

    @Override
    public List<Integer> catchUp() {
        remedies.add("catch up");
        return List.of();
    }

    @Override
    public void repair() {
        remedies.add("repair");
    }

    @Override
    public void handOver() {}

    @Override
    public void publishCas() {}

    @Override
    public void share(Bytes digest) {}

    @Override
    public List<Signed> revoke(Fact.Revocations fact, Optional<Signed> order) {
        new RevocationRepository(database)
                .add(new CaRepository(database).findByKey(fact.key()).orElseThrow(), fact.entries());
        return List.of();
    }

    @Override
    public List<Signed> revokeAll(Fact.Revocations fact, Optional<Signed> order) {
        return revoke(fact, order);
    }

    @Override
    public List<Signed> confirm(String key, Revocation revocation) {
        return List.of();
    }
}
