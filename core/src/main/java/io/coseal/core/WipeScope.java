package io.coseal.core;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The secret temporaries of one step, which are wiped however it ends. Each method gives back what it takes. */
public final class WipeScope implements AutoCloseable {
    private final List<Wipeable> held = new ArrayList<>();

    public <T extends Wipeable> T add(T secret) {
        held.add(secret);
        return secret;
    }

    public byte[] add(byte[] secret) {
        held.add(() -> Arrays.fill(secret, (byte) 0));
        return secret;
    }

    public int[] add(int[] secret) {
        held.add(() -> Arrays.fill(secret, 0));
        return secret;
    }

    public long[] add(long[] secret) {
        held.add(() -> Arrays.fill(secret, 0));
        return secret;
    }

    @Override
    public void close() {
        held.forEach(Wipeable::wipe);
    }
}
