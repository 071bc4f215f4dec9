package io.coseal.signer.acme;

import io.coseal.signer.store.CounterRepository;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** The rate limits. Those on a name count only what its holder can cause, so that a stranger cannot lock it out. */
@Component
public record AcmeLimits(CounterRepository counters, Clock clock) {
    static final CounterRepository.Quota ACCOUNTS = hourly("new accounts from one address", 300);
    static final CounterRepository.Quota ORDERS = hourly("new orders of one account", 300);
    static final CounterRepository.Quota NAMES = hourly("names in new orders from one address", 5000);
    static final CounterRepository.Quota FAILURES = hourly("failed challenges of one account for one name", 10);
    static final CounterRepository.Quota CERTIFICATES = hourly("certificates for one name", 60);

    void take(CounterRepository.Quota quota, String subject, int count) {
        if (!counters.take(quota, subject, count)) {
            throw spent(quota);
        }
    }

    void requireRoom(CounterRepository.Quota quota, String subject) {
        if (counters.isSpent(quota, subject)) {
            throw spent(quota);
        }
    }

    private AcmeException spent(CounterRepository.Quota quota) {
        Instant end = quota.endAfter(clock.instant());
        return new AcmeException(
                AcmeError.RATE_LIMITED.document("the limit is " + quota.most() + " " + quota.what()
                        + " in an hour. Try again after " + end + "."),
                Optional.empty(),
                Optional.of(Duration.between(clock.instant(), end).plusSeconds(1)));
    }

    private static CounterRepository.Quota hourly(String what, int most) {
        return new CounterRepository.Quota(what, most, Duration.ofHours(1));
    }
}
