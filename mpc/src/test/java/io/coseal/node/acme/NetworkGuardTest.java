package io.coseal.node.acme;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.wire.policy.AcmePolicy;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The guard as a function. Nothing here connects. */
class NetworkGuardTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "127.0.0.1",
                "127.9.9.9",
                "0.0.0.0",
                "169.254.169.254",
                "100.100.100.200",
                "168.63.129.16",
                "224.0.0.1",
                "255.255.255.255",
                "::",
                "::1",
                "::ffff:127.0.0.1",
                "::127.0.0.1",
                "64:ff9b::a9fe:a9fe",
                "2002:7f00:1::",
                "fe80::1",
                "fd00:ec2::254",
                "ff02::1"
            })
    void neitherTheDefaultNorAWideNetworkOpensASpecialAddress(String address) throws UnknownHostException {
        assertThat(permits(address)).isFalse();
        assertThat(permits(address, "0.0.0.0/0", "::/0", "128.0.0.0/1", "fc00::/7", "100.64.0.0/10"))
                .isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        "10.1.2.3, 10.0.0.0/8, true",
        "11.1.2.3, 10.0.0.0/8, false",
        "::ffff:10.1.2.3, 10.0.0.0/8, true",
        "fd12::1, 10.0.0.0/8, false",
        "fd12::1, fd12::/16, true",
        "127.0.0.1, 127.0.0.0/8, true",
        "127.0.0.2, 127.0.0.1, false",
        "::1, ::1, true"
    })
    void listedNetworksAreAllThatIsOpen(String address, String network, boolean open) throws UnknownHostException {
        assertThat(permits(address, network)).isEqualTo(open);
    }

    @ParameterizedTest
    @ValueSource(strings = {"10.0.0.1", "192.168.1.1", "203.0.113.9", "2001:db8::1", "fd12::1"})
    void theDefaultOpensPrivateAndPublicAddresses(String address) throws UnknownHostException {
        assertThat(permits(address)).isTrue();
    }

    private static boolean permits(String address, String... networks) throws UnknownHostException {
        AcmePolicy policy = new AcmePolicy(
                ChallengesTest.PROFILE, 80, 443, Optional.empty(), List.of(networks), Optional.empty(), false);
        return NetworkGuard.of(policy).permits(InetAddress.getByName(address));
    }
}
