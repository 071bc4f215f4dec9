package io.coseal.node.policy;

import static io.coseal.node.policy.Samples.ENTRIES;
import static io.coseal.node.policy.Samples.OPEN;
import static io.coseal.node.policy.Samples.SUBJECT;
import static io.coseal.node.policy.Samples.admit;
import static io.coseal.node.policy.Samples.assertAdmitted;
import static io.coseal.node.policy.Samples.assertRefused;
import static io.coseal.node.policy.Samples.certificateWith;
import static io.coseal.node.policy.Samples.client;
import static io.coseal.node.policy.Samples.commonName;
import static io.coseal.node.policy.Samples.crl;
import static io.coseal.node.policy.Samples.crlOf;
import static io.coseal.node.policy.Samples.draft;
import static io.coseal.node.policy.Samples.edit;
import static io.coseal.node.policy.Samples.entry;
import static io.coseal.node.policy.Samples.extension;
import static io.coseal.node.policy.Samples.hex;
import static io.coseal.node.policy.Samples.names;
import static io.coseal.node.policy.Samples.rdn;
import static io.coseal.node.policy.Samples.repeat;
import static io.coseal.node.policy.Samples.replace;
import static io.coseal.node.policy.Samples.request;
import static io.coseal.node.policy.Samples.sequence;
import static io.coseal.node.policy.Samples.text;
import static io.coseal.node.policy.Samples.uri;
import static io.coseal.node.policy.Samples.value;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.sun.management.ThreadMXBean;
import io.coseal.mpc.testing.Draft;
import io.coseal.wire.policy.PermittedNames;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.ToBeSigned;
import java.lang.management.ManagementFactory;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Invariant "bounded cost": each limit in docs/policy.md from both sides, and what a refusal may cost. */
class LimitsTest {
    private static final int MIB = 1 << 20;
    private static final ASN1ObjectIdentifier CUSTOM = new ASN1ObjectIdentifier("1.2.3");
    private static final Policy POLICY = edit(OPEN, "\"otherExtensions\":[]", "\"otherExtensions\":[\"1.2.3\"]");

    static Stream<Arguments> limits() {
        IntFunction<byte[]> nested = depth -> Stream.iterate(hex("3000"), Samples::sequence)
                .skip(depth - 1)
                .findFirst()
                .orElseThrow();
        IntFunction<byte[]> subject = parts -> sequence(repeat(rdn(BCStyle.OU, text(0x0c, "a")), parts));
        return Stream.of(
                limit("32 deep", 32, n -> certificateWith(CUSTOM, nested.apply(n))),
                limit("20000 values", 20_000, n -> certificateWith(CUSTOM, sequence(repeat(hex("8000"), n - 1)))),
                limit("64 members", 64, n -> certificateWith(CUSTOM, value(0x31, repeat(hex("0500"), n)))),
                limit("128 octets", 128, n -> certificateWith(CUSTOM, value(0x06, repeat(hex("01"), n)))),
                limit("4097 octets", 4097, n -> certificateWith(CUSTOM, value(0x02, repeat(hex("01"), n)))),
                limit("64 attributes", 64, n -> replace(draft().encode(), SUBJECT, subject.apply(n))),
                limit("1024 octets", 1024, n -> commonName(draft(), "@".repeat(n - 4))),
                limit(
                        "1000 names",
                        1000,
                        n -> certificateWith(
                                Extension.subjectAlternativeName, sequence(repeat(text(0x82, "a.example.com"), n)))),
                limit(
                        "16 directory names",
                        16,
                        n -> certificateWith(
                                Extension.subjectAlternativeName, sequence(repeat(value(0xa4, subject.apply(1)), n)))),
                limit(
                        "2048 characters",
                        2048,
                        n -> names(draft(), uri("a:" + "b".repeat(n - 2))).encode()),
                limit("256 KiB", 256 << 10, n -> sized(n, filler -> certificateWith(CUSTOM, filler))),
                limit("4 KiB", 4 << 10, n -> crlOf(sized(n, filler -> entry(extension(CUSTOM, filler))))),
                limit(
                        "256 KiB",
                        256 << 10,
                        n -> sized(
                                n, filler -> edit(crl(extension(CUSTOM, filler)), fields -> fields.remove(ENTRIES)))));
    }

    private static Arguments limit(String words, int most, IntFunction<byte[]> message) {
        return arguments(words, most, message);
    }

    private static byte[] sized(int size, UnaryOperator<byte[]> around) {
        int first = size - 3000;
        return around.apply(value(0x04, new byte[first + size - around.apply(value(0x04, new byte[first])).length]));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("limits")
    void aLimitAdmitsItsOwnSizeAndRefusesOneMore(String words, int most, IntFunction<byte[]> message) {
        assertAdmitted(POLICY, message.apply(most));
        assertRefused(POLICY, message.apply(most + 1), "format", words);
    }

    @Test
    void aRequestHasFewAttributes() {
        IntFunction<byte[]> request =
                n -> replace(request(), 3, value(0xa0, repeat(sequence(Der.encode(CUSTOM), hex("31020500")), n)));
        assertThat(admit(OPEN, request.apply(64), true)).isInstanceOf(ToBeSigned.Request.class);
        assertRefused(OPEN, request.apply(65), "format", "64 attributes");
    }

    static Stream<Arguments> floods() {
        Supplier<byte[]> pairs = () -> text(0x30, "\u0080\0".repeat(8 * MIB - 1024));
        Supplier<byte[]> bare = () -> "\u0080\0".repeat(8 * MIB - 1024).getBytes(ISO_8859_1);
        return Stream.of(
                flood("alone", pairs),
                flood("after a CRL's version", () -> sequence(hex("020101"), bare.get())),
                flood("as a CRL's issuer", () -> replace(crl(), 2, pairs.get())),
                flood("as its list", () -> replace(crl(), ENTRIES, pairs.get())),
                flood("as one entry", () -> crlOf(pairs.get())),
                flood("in an entry's extension", () -> crlOf(entry(extension(Extension.reasonCode, pairs.get())))),
                flood("in its own extension", () -> crl(extension(Extension.issuingDistributionPoint, pairs.get()))),
                flood("as a subject", () -> replace(draft().encode(), SUBJECT, pairs.get())),
                flood("nested", () -> "0\u0080".repeat(8 * MIB).getBytes(ISO_8859_1)));
    }

    private static Arguments flood(String where, Supplier<byte[]> message) {
        return arguments(where, message);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("floods")
    void sixteenMebibytesOfTinyValuesAreRefusedWithoutBeingParsed(String where, Supplier<byte[]> flood) {
        byte[] message = flood.get();
        assertAdmitted(OPEN, crl());
        assertThat(allocatedBy(() -> assertRefused(OPEN, message, "format"))).isLessThan(4 * MIB);
    }

    @Test
    void aFullCrlIsAdmittedWithoutACopyOrAnObjectKeptForEachEntry() {
        byte[] entry = replace(entry(extension(Extension.reasonCode, hex("0a0101"))), 0, hex("0214" + "41".repeat(20)));
        int count = (16 * MIB - 200) / entry.length;
        byte[] crl = crlOf(repeat(entry, count));
        long before = liveBytes();
        ToBeSigned admitted = admit(OPEN, crl, false);
        assertThat(liveBytes() - before).isLessThan(8 * MIB);
        assertThat(admitted).isInstanceOf(ToBeSigned.Crl.class);
        assertThat(crl.length).isBetween(15 * MIB, 16 * MIB);
    }

    @Test
    void manyNamesUnderALongPolicyCostTheirSumAndNotTheirProduct() {
        List<String> domains =
                IntStream.range(0, 2000).mapToObj(i -> "d" + i + ".example.com").toList();
        Policy policy = Policy.standard(
                Draft.ISSUER, new PermittedNames(domains, List.of(), List.of(), List.of(), List.of("*"), false));
        byte[] certificate = names(
                        client(),
                        Collections.nCopies(1000, new GeneralName(GeneralName.dNSName, "a.d1999.example.com"))
                                .toArray(GeneralName[]::new))
                .encode();
        assertThat(allocatedBy(() -> assertAdmitted(policy, certificate))).isLessThan(32 * MIB);
    }

    private static long allocatedBy(Runnable work) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        work.run();
        return threads.getCurrentThreadAllocatedBytes() - before;
    }

    private static long liveBytes() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
