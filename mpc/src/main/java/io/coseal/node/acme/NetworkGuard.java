package io.coseal.node.acme;

import io.coseal.wire.policy.AcmePolicy;
import io.coseal.wire.x509.IpRange;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Which addresses validation may connect to. Anyone who can order a certificate chooses them, through DNS or a redirect. */
record NetworkGuard(List<IpRange> networks) {
    /** The node's own machine and link, clouds' metadata services, multicast, and IPv6 that stands for some IPv4 address. */
    private static final List<IpRange> SPECIAL = Stream.of(
                    "0.0.0.0/8",
                    "127.0.0.0/8",
                    "169.254.0.0/16",
                    "100.100.100.200",
                    "168.63.129.16",
                    "192.0.0.0/24",
                    "224.0.0.0/3",
                    "::/80",
                    "64:ff9b::/32",
                    "2001::/32",
                    "2002::/16",
                    "fd00:ec2::/32",
                    "fd20:ce::/32",
                    "fe80::/10",
                    "ff00::/8")
            .map(IpRange::parse)
            .toList();

    static NetworkGuard of(AcmePolicy policy) {
        List<String> listed = policy.networks().isEmpty() ? List.of("0.0.0.0/0", "::/0") : policy.networks();
        return new NetworkGuard(listed.stream().map(IpRange::parse).toList());
    }

    /** A special address must be in a listed network that is itself special, so that a wide one does not open it by accident. */
    boolean permits(InetAddress address) {
        byte[] octets = address.getAddress();
        Optional<IpRange> special =
                SPECIAL.stream().filter(range -> range.contains(octets)).findFirst();
        return networks.stream()
                .anyMatch(network -> network.contains(octets)
                        && special.map(range -> range.covers(network)).orElse(true));
    }
}
