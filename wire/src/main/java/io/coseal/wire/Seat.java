package io.coseal.wire;

import java.util.function.Supplier;
import javax.crypto.SecretKey;

/** A running server's place in the roster: it signs with whichever of its identities the roster names now. */
public final class Seat {
    private final Roster roster;
    private final Supplier<Keyring> keyring;
    private final SecretKey sealingKey;
    private Identity identity;
    private int generation;

    /** @param keyring read again after each change to the roster, since an operator may have renewed it */
    public Seat(Roster roster, Supplier<Keyring> keyring) {
        this.roster = roster;
        this.keyring = keyring;
        Keyring opened = keyring.get();
        sealingKey = opened.sealingKey();
        generation = roster.generation();
        identity = opened.identityIn(roster.current());
    }

    public static Seat in(ServerFolder folder, char[] secret) {
        return new Seat(folder.roster(), () -> Keyring.open(folder.keyringFile(), secret));
    }

    public static Seat in(ServerFolder folder) {
        return in(
                folder,
                folder.secretFromKeyFile()
                        .orElseThrow(() -> Problem.INVALID.because(folder.path() + " needs its passphrase")));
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
            identity = current.members().contains(identity.publicPart())
                    ? identity
                    : keyring.get().identityIn(current);
            generation = current.generation();
        }
        return identity;
    }

    public Signed sign(Statement statement) {
        return identity().sign(statement);
    }
}
