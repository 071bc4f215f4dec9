package io.coseal.node.acme;

import io.coseal.wire.Deadline;
import io.coseal.wire.acme.AcmeChallenge;
import io.coseal.wire.acme.Identifier;
import io.coseal.wire.policy.AcmePolicy;
import io.coseal.wire.x509.NameSyntax;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.xbill.DNS.AAAARecord;
import org.xbill.DNS.ARecord;
import org.xbill.DNS.CAARecord;
import org.xbill.DNS.ExtendedResolver;
import org.xbill.DNS.Name;
import org.xbill.DNS.Resolver;
import org.xbill.DNS.SimpleResolver;
import org.xbill.DNS.TXTRecord;
import org.xbill.DNS.TextParseException;
import org.xbill.DNS.Type;
import org.xbill.DNS.lookup.LookupSession;
import org.xbill.DNS.lookup.NoSuchDomainException;
import org.xbill.DNS.lookup.NoSuchRRSetException;

/** The lookups of one validation. They follow CNAMEs, and nothing is cached. */
record DnsLookup(LookupSession session, Deadline end) {
    static DnsLookup of(AcmePolicy policy, Deadline end) {
        LookupSession.LookupSessionBuilder session = policy.resolverAddress()
                .map(address -> LookupSession.builder().resolver(resolverAt(address)))
                .orElseGet(LookupSession::defaultBuilder);
        return new DnsLookup(session.clearCaches().clearSearchPath().build(), end);
    }

    /** IPv4 first. It asks for IPv6 only when those have been used up. */
    Iterator<InetAddress> addressesOf(Identifier host) {
        if (host.type() == Identifier.Type.IP) {
            try {
                return List.of(InetAddress.getByAddress(
                                NameSyntax.address(host.value()).orElseThrow()))
                        .iterator();
            } catch (UnknownHostException e) {
                throw new IllegalStateException(e);
            }
        }
        return IntStream.of(Type.A, Type.AAAA)
                .boxed()
                .flatMap(type -> type == Type.A
                        ? find(host.value(), type, ARecord.class).map(ARecord::getAddress)
                        : find(host.value(), type, AAAARecord.class).map(AAAARecord::getAddress))
                .iterator();
    }

    List<String> textsAt(String name) {
        return find(name, Type.TXT, TXTRecord.class)
                .map(text -> String.join("", text.getStrings()))
                .toList();
    }

    List<CAARecord> caaAt(String name) {
        return find(name, Type.CAA, CAARecord.class).toList();
    }

    /** It asks again if a datagram is lost. */
    private static Resolver resolverAt(InetSocketAddress address) {
        Resolver once = new SimpleResolver(new InetSocketAddress(address.getHostString(), address.getPort()));
        once.setTimeout(Duration.ofSeconds(3));
        return new ExtendedResolver(List.of(once));
    }

    private <T> Stream<T> find(String name, int type, Class<T> kind) {
        String failed = "the lookup of " + Type.string(type) + " for " + name + " failed";
        try {
            return session
                    .lookupAsync(Name.fromString(name, Name.root), type)
                    .toCompletableFuture()
                    .orTimeout(end.remaining().toNanos(), TimeUnit.NANOSECONDS)
                    .join()
                    .getRecords()
                    .stream()
                    .filter(kind::isInstance)
                    .map(kind::cast);
        } catch (TextParseException e) {
            throw new UnmetChallenge(AcmeChallenge.Fault.DNS, failed + ", as the name is too long");
        } catch (CompletionException e) {
            if (e.getCause() instanceof NoSuchDomainException || e.getCause() instanceof NoSuchRRSetException) {
                return Stream.empty();
            }
            throw new UnmetChallenge(
                    AcmeChallenge.Fault.DNS, failed + ". Check the name's servers, and the CA's resolver.");
        }
    }
}
