package io.coseal.signer.ca;

import io.coseal.wire.Problem;

/** Whom a front, such as the REST API, has authenticated. */
public record Principal(String name, boolean administrator) {
    public void requireAdministrator(String toDo) {
        if (!administrator) {
            throw Problem.REFUSED.because("only an administrator can " + toDo);
        }
    }
}
