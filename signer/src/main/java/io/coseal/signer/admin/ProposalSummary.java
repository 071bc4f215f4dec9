package io.coseal.signer.admin;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.coseal.signer.cluster.MemberCard;
import io.coseal.signer.x509.Certificates;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.json.Json;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.Membership;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.GeneralNameText;
import io.coseal.wire.x509.KeyPurposes;
import io.coseal.wire.x509.KeyType;
import io.coseal.wire.x509.KeyUsageBit;
import io.coseal.wire.x509.Names;
import io.coseal.wire.x509.ToBeSigned;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.x509.AccessDescription;
import org.bouncycastle.asn1.x509.AuthorityInformationAccess;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.CRLDistPoint;
import org.bouncycastle.asn1.x509.CertificatePolicies;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.GeneralSubtree;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.NameConstraints;
import org.bouncycastle.asn1.x509.PolicyInformation;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x509.TBSCertificate;
import org.bouncycastle.cert.X509CertificateHolder;
import org.jspecify.annotations.Nullable;

/** What a proposal would do, read from the very bytes that an administrator signs. */
public final class ProposalSummary {
    private static final String VALID = "Valid: ";
    private static final String SERIAL = "Serial: ";

    private ProposalSummary() {}

    /** A headline, and then the details. */
    public static List<String> of(Proposal proposal) {
        String key = proposal.key().orElse("");
        List<String> lines = new ArrayList<>();
        if (proposal.act() instanceof Act.CreateKey order) {
            KeySpec spec = order.spec();
            lines.add((order.imported().isPresent() ? "Import key " : "Create key ") + key);
            order.imported()
                    .ifPresent(origin -> lines.add("It exists whole, with %s. Its public key's SHA-256 is %s"
                            .formatted(origin.importer(), origin.publicKey().fingerprint())));
            lines.add("%s, %s mode, purpose %s, on nodes %s"
                    .formatted(spec.algorithm(), spec.mode(), spec.purpose(), order.nodes()));
            lines.add(spec.describeTrust(order.nodes().size()));
            lines.addAll(custodians(spec));
        } else if (proposal.act() instanceof Act.Reshare order) {
            lines.add("Move key " + key + " to nodes " + order.nodes());
            lines.add(order.spec().describeTrust(order.nodes().size()));
            lines.add(order.spec()
                    .custody()
                    .map(custody -> "Any " + custody.threshold() + " of those custodians will have the key")
                    .orElse("Whoever controls " + (order.spec().tolerance() + 1)
                            + " of those nodes will have the key"));
            lines.addAll(custodians(order.spec()));
        } else if (proposal.act() instanceof Act.Refresh) {
            lines.add("Replace the shares of key " + key + ", for the same holders");
        } else if (proposal.act() instanceof Act.ScheduleRefresh schedule) {
            String renewal = "Replace the shares of key %s whenever they are %d seconds old"
                    .formatted(key, schedule.everySeconds());
            lines.add(schedule.everySeconds() > 0 ? renewal : "Stop the scheduled refresh of key " + key);
        } else if (proposal.act() instanceof Act.SetRoster change) {
            Membership next = change.membership();
            lines.add("Change the roster to generation " + next.generation() + ", in which an act needs "
                    + next.quorum() + " of " + next.administrators().size() + " administrators");
            MemberCard.allIn(next).forEach(card -> lines.add(card.describe()));
        } else if (proposal.act() instanceof Act.SetPolicy) {
            lines.add("Replace the policy of key " + key);
        } else if (proposal.act() instanceof Act.AdoptCa adoption) {
            lines.add("Run CA " + adoption.name() + " on key " + key + ", under a certificate that it has already");
            for (Bytes der : adoption.chain()) {
                X509CertificateHolder first = Certificates.read(der.toArray()).stream()
                        .findFirst()
                        .orElseThrow(() -> Problem.INVALID.because("its chain has an empty bundle"));
                lines.add("Certificate of " + Names.format(first.getSubject()) + ", SHA-256 " + der.fingerprint());
            }
        } else if (proposal.act() instanceof Act.SignForCa act) {
            lines.addAll(of(act.toBeSigned()));
            lines.set(0, "With key " + key + ", sign " + lines.get(0));
            act.newCa()
                    .ifPresent(ca -> lines.add("It is for this cluster's CA " + ca.name() + ", with key " + ca.key()
                            + ca.generation()
                                    .map(number -> ". That key takes over, as generation " + number)
                                    .orElse("")));
        } else if (proposal.act() instanceof Act.ClearQuarantine) {
            lines.add("Let quarantined sets of nodes sign again");
        } else {
            lines.addAll(RecordActSummary.of(proposal.act()));
        }
        proposal.policy().ifPresent(policy -> lines.addAll(PolicySummary.of(policy)));
        return lines.stream().map(Text::printable).toList();
    }

    public static List<String> orUnreadable(Proposal proposal) {
        try {
            return of(proposal);
        } catch (CosealException e) {
            return List.of("Unreadable: " + e.getMessage());
        }
    }

    /** @param act as a node has logged it */
    static String headline(Optional<String> key, String act) {
        try {
            return of(new Proposal(Bytes.EMPTY, key, 0, 0, Instant.EPOCH, Json.readLarge(act, Act.class)))
                    .get(0);
        } catch (CosealException e) {
            return "Unreadable: " + e.getMessage();
        }
    }

    /** All but the serial and the start, which differ between two drafts of the same thing. */
    static List<String> substance(Bytes toBeSigned) {
        return of(toBeSigned).stream()
                .filter(line -> !line.startsWith(SERIAL))
                .map(line -> line.startsWith(VALID) ? line.substring(line.indexOf('(')) : line)
                .toList();
    }

    private static List<String> custodians(KeySpec spec) {
        return spec.custody().stream()
                .flatMap(custody -> custody.custodians().stream())
                .map(custodian -> MemberCard.ofPerson(MemberCard.Role.CUSTODIAN, custodian)
                        .describe())
                .toList();
    }

    static List<String> of(Bytes toBeSigned) {
        ToBeSigned parsed = ToBeSigned.parse(toBeSigned.toArray());
        try {
            if (parsed instanceof ToBeSigned.Cert certificate) {
                return of(certificate);
            }
            if (parsed instanceof ToBeSigned.Request request) {
                String subject = Names.format(request.tbs().getSubject());
                return List.of(
                        "a request to an outside CA, for " + subject,
                        key(request.tbs().getSubjectPublicKeyInfo()));
            }
        } catch (RuntimeException e) {
            throw Problem.INVALID.because("the proposal holds a malformed certificate. Reject it.", e);
        }
        return List.of("a CRL or an OCSP response, which needs no approval");
    }

    private static List<String> of(ToBeSigned.Cert certificate) {
        TBSCertificate tbs = certificate.tbs();
        Duration validity = Duration.between(certificate.notBefore(), certificate.notAfter())
                .plusSeconds(1);
        List<String> lines = new ArrayList<>(List.of(
                (certificate.isForCa() ? "a CA certificate for " : "a certificate for ")
                        + Names.format(tbs.getSubject()),
                "Issuer: " + Names.format(tbs.getIssuer()),
                key(tbs.getSubjectPublicKeyInfo()),
                SERIAL + certificate.serial(),
                VALID + certificate.notBefore() + " to " + certificate.notAfter() + " (" + validity.toDays()
                        + " days)"));
        Stream.ofNullable(tbs.getExtensions())
                .flatMap(all -> Arrays.stream(all.getExtensionOIDs()).map(all::getExtension))
                .flatMap(ProposalSummary::of)
                .forEach(lines::add);
        if (Extensions.getExtension(tbs.getExtensions(), Extension.nameConstraints) == null) {
            lines.add("It has no name constraints");
        }
        return lines;
    }

    private static Stream<String> of(Extension extension) {
        ASN1ObjectIdentifier oid = extension.getExtnId();
        byte[] value = extension.getExtnValue().getOctets();
        if (oid.equals(Extension.basicConstraints)) {
            BasicConstraints constraints = BasicConstraints.getInstance(value);
            Object below = requireNonNullElse(constraints.getPathLenConstraint(), "any number");
            return Stream.of(constraints.isCA() ? "CAs allowed below it: " + below : "It is marked as no CA");
        } else if (oid.equals(Extension.keyUsage)) {
            return Stream.of("Key usages: " + KeyUsageBit.in(KeyUsage.getInstance(value)));
        } else if (oid.equals(Extension.extendedKeyUsage)) {
            KeyPurposeId[] purposes = ExtendedKeyUsage.getInstance(value).getUsages();
            return Stream.of(
                    "Purposes: " + Stream.of(purposes).map(KeyPurposes::name).toList());
        } else if (oid.equals(Extension.subjectAlternativeName)) {
            return Stream.of("Alternative names: "
                    + names(Arrays.stream(GeneralNames.getInstance(value).getNames())));
        } else if (oid.equals(Extension.nameConstraints)) {
            NameConstraints constraints = NameConstraints.getInstance(value);
            return Stream.concat(
                    subtrees("Only names within: ", constraints.getPermittedSubtrees()),
                    subtrees("No names within: ", constraints.getExcludedSubtrees()));
        } else if (oid.equals(Extension.certificatePolicies)) {
            return Stream.of("Policies: "
                    + Arrays.stream(CertificatePolicies.getInstance(value).getPolicyInformation())
                            .map(PolicyInformation::getPolicyIdentifier)
                            .toList());
        } else if (oid.equals(Extension.authorityInfoAccess)) {
            return Stream.of("OCSP and issuer at: "
                    + names(Arrays.stream(AuthorityInformationAccess.getInstance(value)
                                    .getAccessDescriptions())
                            .map(AccessDescription::getAccessLocation)));
        } else if (oid.equals(Extension.cRLDistributionPoints)) {
            return Stream.of("CRL at: "
                    + names(Arrays.stream(CRLDistPoint.getInstance(value).getDistributionPoints())
                            .flatMap(point -> point.getDistributionPoint() != null
                                            && point.getDistributionPoint().getName() instanceof GeneralNames names
                                    ? Arrays.stream(names.getNames())
                                    : Stream.empty())));
        } else if (oid.equals(Extension.subjectKeyIdentifier) || oid.equals(Extension.authorityKeyIdentifier)) {
            return Stream.empty();
        }
        return Stream.of("Extension " + oid + ": " + HexFormat.of().formatHex(value));
    }

    private static Stream<String> subtrees(String lead, GeneralSubtree @Nullable [] subtrees) {
        return Stream.<GeneralSubtree[]>ofNullable(subtrees)
                .map(all -> lead + names(Arrays.stream(all).map(GeneralSubtree::getBase)));
    }

    private static String names(Stream<GeneralName> names) {
        return names.map(GeneralNameText::of).collect(joining(", "));
    }

    private static String key(SubjectPublicKeyInfo key) {
        return "Subject's key: " + KeyType.of(key).map(KeyType::toString).orElse(KeyType.oidOf(key)) + ", SHA-256 "
                + Bytes.of(Der.encode(key)).fingerprint();
    }
}
