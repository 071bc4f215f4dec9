package io.coseal.signer.api;

import io.coseal.client.Api;
import java.time.Instant;
import java.util.List;
import java.util.Locale;

/** The bodies of the routes for custodians. */
public final class SittingApi {
    private SittingApi() {}

    public enum State {
        /** Custodians are to answer. */
        OPEN,
        /** Each custodian is to collect their new share, and sign for it. */
        COLLECTING,
        /** The result exists, and whatever waited for it has yet to go on. */
        MADE,
        DONE,
        FAILED,
        EXPIRED;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** @param silent those who may still answer at this step */
    public record Entry(
            String id,
            String key,
            State state,
            Instant expires,
            List<String> answered,
            List<String> silent,
            String detail) {}

    /** @param keys those that custodians hold, so that they can erase shares of earlier epochs */
    public record Agenda(List<Entry> sittings, List<Api.KeyEntry> keys) {}
}
