package io.coseal.system;

import static org.assertj.core.api.Assertions.assertThat;

/** How a command ended. */
record Result(int status, String out, String err) {
    /** Its output, if it succeeded. */
    String ok() {
        assertThat(status).as("exit status, after: %s%s", out, err).isZero();
        return out;
    }

    /** Its complaint, if it was refused or failed. */
    String refused() {
        assertThat(status).as("exit status, after: %s%s", out, err).isOne();
        assertThat(err).contains("error: ").doesNotContain("\tat ");
        return err;
    }

    String all() {
        return out + err;
    }
}
