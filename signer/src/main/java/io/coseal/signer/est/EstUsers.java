package io.coseal.signer.est;

import static java.util.Objects.requireNonNull;

import io.coseal.signer.ca.DerivedKeys;
import io.coseal.signer.store.CounterRepository;
import io.coseal.signer.store.EstUserRepository;
import io.coseal.signer.store.SettingRepository;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.policy.Credential;
import io.coseal.wire.roster.Identity;
import java.time.Duration;
import java.util.Optional;
import org.springframework.security.crypto.bcrypt.BCryptPasswordEncoder;
import org.springframework.security.crypto.password.PasswordEncoder;
import org.springframework.stereotype.Component;

/** Makes EST users, and signs them in. */
@Component
public record EstUsers(
        EstUserRepository repository, SettingRepository settings, CounterRepository counters, DerivedKeys keys) {
    private static final PasswordEncoder BCRYPT = new BCryptPasswordEncoder();
    private static final int PASSWORD_BYTES = 16;

    /** Of a password that no one has, so that a user who does not exist takes as long to refuse. */
    private static final String DECOY = "$2a$10$" + "A".repeat(21) + "." + "A".repeat(31);

    /** Both count for each address, so that a stranger cannot lock out a fleet. */
    private static final CounterRepository.Quota FOR_ONE_USER =
            new CounterRepository.Quota("wrong passwords for one user", 10, Duration.ofMinutes(5));

    private static final CounterRepository.Quota FOR_ANY_USER =
            new CounterRepository.Quota("wrong passwords", 200, Duration.ofMinutes(5));

    /** A user, and the key with which the service orders in its name. */
    public record User(Credential credential, Identity identity) {}

    /** A key for the administrators to approve. It stays the same until it has a password. */
    public PublicIdentity nextKey(String name) {
        Text.requireName("an EST user", name);
        if (settings.credential(name)
                .filter(held -> repository.find(held.identity()).isEmpty())
                .isPresent()) {
            throw Problem.CONFLICT.because("credential " + name
                    + " exists, and this service has no key for it. Remove it first, or choose another name.");
        }
        if (repository.pendingSalt(name).isEmpty()) {
            Bytes salt = Bytes.random(32);
            repository.add(keys.identity(name, salt).publicPart(), salt);
        }
        return keys.identity(name, repository.pendingSalt(name).orElseThrow()).publicPart();
    }

    public String newPassword(String name) {
        User user = find(name)
                .orElseThrow(() -> Problem.NOT_FOUND.because(
                        "there is no EST user " + Text.brief(name) + ". See 'coseal est user'."));
        String password = Bytes.random(PASSWORD_BYTES).hex();
        repository.setPassword(user.credential.identity(), requireNonNull(BCRYPT.encode(password)));
        return password;
    }

    /** Past the limit, the right password is refused too, or a guess would still be told apart. */
    public User signIn(String name, String password, String address) {
        if (counters.isSpent(FOR_ONE_USER, address + " " + name) || counters.isSpent(FOR_ANY_USER, address)) {
            throw Problem.BUSY.because("too many wrong passwords from this address. Wait five minutes.");
        }
        Optional<String> hash = settings.credential(name)
                .flatMap(held -> repository.find(held.identity()))
                .flatMap(EstUserRepository.User::passwordHash);
        if (password.length() == 2 * PASSWORD_BYTES
                && BCRYPT.matches(password, hash.orElse(DECOY))
                && hash.isPresent()) {
            return find(name).orElseThrow();
        }
        counters.take(FOR_ONE_USER, address + " " + name, 1);
        counters.take(FOR_ANY_USER, address, 1);
        throw Problem.UNAUTHENTICATED.because("the user or the password is wrong");
    }

    Optional<User> find(String name) {
        return settings.credential(name)
                .flatMap(credential -> repository
                        .find(credential.identity())
                        .map(stored -> new User(credential, keys.identity(name, stored.salt()))));
    }
}
