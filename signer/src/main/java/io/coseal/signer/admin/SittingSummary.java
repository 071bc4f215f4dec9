package io.coseal.signer.admin;

import static java.util.stream.Collectors.joining;

import io.coseal.custodian.SittingNotice;
import io.coseal.node.sitting.Sitting;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.crypto.SignOptions;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.KeyTestMessage;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.x509.Names;
import io.coseal.wire.x509.Serials;
import io.coseal.wire.x509.ToBeSigned;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x509.CRLReason;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.TBSCertList;
import org.jspecify.annotations.Nullable;

/** What a custodian would agree to, read from the very bytes that their answer is bound to. */
public final class SittingSummary {
    private SittingSummary() {}

    /** A headline, and then the details. */
    public static List<String> of(SittingNotice notice, Roster roster) {
        Sitting sitting = notice.sitting();
        List<String> lines = new ArrayList<>();
        if (sitting.business() instanceof Sitting.Signature order) {
            lines.addAll(of(order.message(), sitting.spec()));
            lines.set(0, "With key " + sitting.keyName() + ", sign " + lines.get(0));
            SignOptions options =
                    order.request().unverified(Statement.SignRequest.class).options();
            if (!options.equals(SignOptions.USUAL)) {
                String context = "Context, in hexadecimal: " + options.context().hex();
                lines.add(
                        options.externalMu()
                                ? "Those bytes are FIPS 204's mu, of a message that is not shown"
                                : context);
            }
            lines.add("Asked for by " + roster.callerOf(order.request()).name());
            order.approval().ifPresent(approval -> lines.add(approvers(approval, roster)));
        } else if (sitting.business() instanceof Sitting.NewEpoch epoch) {
            lines.addAll(ProposalSummary.of(epoch.approval().unverified(Proposal.class)));
            lines.add(approvers(epoch.approval(), roster));
        }
        if (notice.newShares().isPresent()) {
            lines.add(0, "Collect your share of key " + sitting.keyName() + ", which was made for this:");
        } else {
            lines.add("Nodes " + sitting.nodes() + " can use your answer for this alone, until " + sitting.expires()
                    + sitting.baseKey()
                            .map(key -> ". It is for epoch " + key.epoch().number() + " of the key")
                            .orElse(""));
        }
        return lines.stream().map(Text::printable).toList();
    }

    private static List<String> of(Bytes message, KeySpec spec) {
        if (spec.purpose() == KeySpec.Purpose.RAW || KeyTestMessage.is(message.toArray())) {
            return List.of((spec.purpose() == KeySpec.Purpose.RAW ? "" : "a key test of ") + message.length()
                    + " bytes with SHA-256 " + message.fingerprint());
        }
        ToBeSigned parsed = ToBeSigned.parse(message.toArray());
        if (parsed instanceof ToBeSigned.Crl crl) {
            return of(crl);
        }
        if (parsed instanceof ToBeSigned.OcspResponse) {
            throw Problem.REFUSED.because(
                    "custodians sign no OCSP responses. Treat whoever asked as faulty or compromised.");
        }
        return ProposalSummary.of(message);
    }

    private static List<String> of(ToBeSigned.Crl whole) {
        TBSCertList crl = whole.head();
        Stream<String> head = Stream.of(
                "a CRL of " + Names.format(crl.getIssuer()),
                "Valid: " + crl.getThisUpdate().getDate().toInstant() + " to "
                        + Optional.ofNullable(crl.getNextUpdate())
                                .map(end -> end.getDate().toInstant().toString())
                                .orElse("no end"),
                "It revokes " + whole.entries().stream().count() + " certificate(s), and so vouches for all others");
        Stream<String> entries = whole.entries().stream()
                .map(entry -> "Revoked: "
                        + Serials.hex(entry.getUserCertificate().getValue())
                        + extensions(entry.getExtensions()).map(", "::concat).collect(joining()));
        return Stream.of(head, extensions(crl.getExtensions()), entries)
                .flatMap(lines -> lines)
                .toList();
    }

    private static Stream<String> extensions(@Nullable Extensions extensions) {
        return Stream.ofNullable(extensions)
                .flatMap(all -> Arrays.stream(all.getExtensionOIDs()).map(all::getExtension))
                .filter(extension -> !extension.getExtnId().equals(Extension.authorityKeyIdentifier))
                .map(extension -> {
                    if (extension.getExtnId().equals(Extension.reasonCode)) {
                        return CRLReason.getInstance(extension.getParsedValue()).toString();
                    }
                    String value =
                            HexFormat.of().formatHex(extension.getExtnValue().getOctets());
                    return extension.getExtnId().equals(Extension.cRLNumber)
                            ? "Number: " + extension.getParsedValue()
                            : "Unusual extension " + extension.getExtnId() + ": " + value;
                });
    }

    private static String approvers(Signed approval, Roster roster) {
        return "Approved by " + String.join(", ", roster.approversOf(approval));
    }
}
