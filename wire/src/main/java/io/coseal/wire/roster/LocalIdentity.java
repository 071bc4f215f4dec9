package io.coseal.wire.roster;

import io.coseal.wire.Problem;
import io.coseal.wire.crypto.Passphrase;
import io.coseal.wire.statement.Membership;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.crypto.SecretKey;

/** A running server's place in the roster: it signs with whichever of its identities the roster names now. */
public final class LocalIdentity {
    private final Roster roster;
    private final Supplier<Keyring> keyring;
    private final Consumer<Keyring> afterUse;
    private final SecretKey sealingKey;
    private Identity identity;
    private int generation;

    /** @param keyring asked again after each change to the roster. What it gives stays its own, and is not wiped. */
    public LocalIdentity(Roster roster, Supplier<Keyring> keyring) {
        this(roster, keyring, lent -> {});
    }

    private LocalIdentity(Roster roster, Supplier<Keyring> keyring, Consumer<Keyring> afterUse) {
        this.roster = roster;
        this.keyring = keyring;
        this.afterUse = afterUse;
        Keyring opened = keyring.get();
        sealingKey = opened.storageKey().copy().asKey("AES");
        generation = roster.generation();
        identity = identityIn(opened, roster.current());
    }

    /** Keeps the passphrase, to open the keyring again once an operator has renewed it and the roster has followed. */
    public static LocalIdentity in(ServerFolder folder, char[] secret) {
        return new LocalIdentity(folder.roster(), () -> Keyring.open(folder.keyringFile(), secret), Keyring::close);
    }

    public static LocalIdentity in(ServerFolder folder) {
        Passphrase secret = folder.secretFromKeyFile()
                .orElseThrow(() -> Problem.INVALID.because(folder.path() + " needs its passphrase"));
        return in(folder, secret.chars());
    }

    public Roster roster() {
        return roster;
    }

    public SecretKey sealingKey() {
        return sealingKey;
    }

    public synchronized Identity identity() {
        Membership current = roster.current();
        if (generation != current.generation()) {
            identity =
                    current.members().contains(identity.publicPart()) ? identity : identityIn(keyring.get(), current);
            generation = current.generation();
        }
        return identity;
    }

    public Signed sign(Statement statement) {
        return identity().sign(statement);
    }

    private Identity identityIn(Keyring opened, Membership members) {
        try {
            return opened.identityIn(members);
        } finally {
            afterUse.accept(opened);
        }
    }
}
