package io.coseal.mpc.node;

import io.coseal.mpc.link.Members;
import io.coseal.wire.KeySpec;
import java.util.List;

/**
 * Who works on which key in a run.
 *
 * @param trust {@code MAJORITY} only if nothing but these nodes can make the run fail
 */
record RunSubject(String key, List<Integer> nodes, KeySpec.Trust trust) {
    RunSubject(String key, Members members, KeySpec.Trust trust) {
        this(key, members.ids(), trust);
    }

    Members members() {
        return new Members(nodes);
    }
}
