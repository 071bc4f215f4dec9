package io.coseal.node;

import static io.coseal.node.BuiltInCa.CLUSTER;
import static io.coseal.node.BuiltInCa.OPEN;
import static io.coseal.node.BuiltInCa.SIGNERS;
import static io.coseal.node.BuiltInCa.crl;
import static io.coseal.node.BuiltInCa.draft;
import static io.coseal.node.BuiltInCa.now;
import static io.coseal.node.BuiltInCa.serialOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.custodian.SittingNotice;
import io.coseal.mpc.testing.Draft;
import io.coseal.node.call.Call;
import io.coseal.node.call.CallEnvelope;
import io.coseal.node.call.RecordCall;
import io.coseal.node.call.Reply;
import io.coseal.node.record.CrlState;
import io.coseal.node.record.Entry;
import io.coseal.node.sitting.Sitting;
import io.coseal.wire.Bytes;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.Names;
import io.coseal.wire.x509.Revocation;
import io.coseal.wire.x509.RevocationReason;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.bouncycastle.asn1.ASN1GeneralizedTime;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.DERGeneralizedTime;
import org.bouncycastle.asn1.DERNull;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.DERSequence;
import org.bouncycastle.asn1.ocsp.CertID;
import org.bouncycastle.asn1.ocsp.CertStatus;
import org.bouncycastle.asn1.ocsp.ResponderID;
import org.bouncycastle.asn1.ocsp.ResponseData;
import org.bouncycastle.asn1.ocsp.SingleResponse;
import org.bouncycastle.asn1.oiw.OIWObjectIdentifiers;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.CRLReason;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.Time;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Invariant "nodes are the record": what a hostile service cannot have signed with a built-in CA's key. */
class CrlRecordTest {
    private static Lab lab;

    @BeforeAll
    static void start(@TempDir Path folder) {
        lab = new Lab(folder);
    }

    @AfterAll
    static void stop() {
        lab.close();
    }

    @Test
    void aCrlListsExactlyWhatIsOnRecordAndNoWeakerEvenAfterARestart() {
        BuiltInCa ca = new BuiltInCa(lab, "exact", OPEN).recorded();
        byte[] leaf = draft().withNewKey().encode();
        ca.sign(leaf);
        Revocation revoked = now(leaf, RevocationReason.KEY_COMPROMISE);
        ca.keep(SIGNERS, ca.revocation(revoked, "requester"));
        ca.restart();

        Map.of(
                        crl(1),
                        "drops the revocation of " + revoked.serial(),
                        crl(1, new Revocation(revoked.serial(), revoked.time(), RevocationReason.SUPERSEDED)),
                        "a lesser reason",
                        crl(1, new Revocation(revoked.serial(), revoked.time().plusSeconds(1), revoked.reason())),
                        "a later date",
                        crl(1, revoked, revoked),
                        "twice",
                        crl(1, revoked, now(draft().encode(), revoked.reason())),
                        "not on record as revoked")
                .forEach((list, why) -> assertThatThrownBy(() -> ca.sign(list)).hasMessageContaining(why));
        assertThatThrownBy(() -> ca.sign(CLUSTER.requester(), crl(1), Optional.empty(), Optional.empty()))
                .hasMessageContaining("drops");
        ca.sign(crl(1, revoked));
    }

    @Test
    void anEntryLeavesOnlyOnceTheSignedCertificateHasExpired() {
        BuiltInCa ca = new BuiltInCa(lab, "expiry", OPEN).recorded();
        Time hourAgo = new Time(Date.from(Instant.now().minusSeconds(3600)));
        Time twoHoursAgo = new Time(Date.from(Instant.now().minusSeconds(7200)));
        Supplier<byte[]> over = () -> draft().set(tbs -> tbs.setStartDate(twoHoursAgo))
                .set(tbs -> tbs.setEndDate(hourAgo))
                .encode();
        byte[] expired = over.get();
        byte[] planted = over.get();
        ca.sign(expired);
        ca.keep(
                SIGNERS,
                new Entry.Begun(
                        ca.name, Bytes.of(planted), ca.request(CLUSTER.service(), planted), BuiltInCa.BY_NO_ONE));
        Revocation unproven = now(planted, RevocationReason.SUPERSEDED);
        ca.keep(
                SIGNERS,
                ca.revocation(now(expired, RevocationReason.SUPERSEDED), "admin"),
                ca.revocation(unproven, "admin"));

        assertThatThrownBy(() -> ca.sign(crl(1))).hasMessageContaining("drops the revocation of " + serialOf(planted));
        assertThatThrownBy(() ->
                        ca.sign(crl(BigInteger.ONE, list -> list.setThisUpdate(twoHoursAgo), List.of(), unproven)))
                .hasMessageContaining("drops the revocation of " + serialOf(expired));
        ca.sign(crl(1, unproven));
    }

    @Test
    void theNumberRisesExceptForARetryAndANodeThatWasAwayLearnsIt() {
        BuiltInCa ca = new BuiltInCa(lab, "number", OPEN).recorded();
        byte[] fifth = crl(5);
        Bytes signature = ca.sign(fifth);
        ca.sign(fifth);
        for (long number : List.of(4L, 5L)) {
            byte[] other = crl(BigInteger.valueOf(number), list -> list.setNextUpdate(Draft.day(8)), List.of());
            assertThatThrownBy(() -> ca.sign(other)).hasMessageContaining("does not rise");
        }

        byte[] leaf = draft().encode();
        Bytes onLeaf = ca.sign(leaf);
        assertThatThrownBy(() -> give(ca, crl(9), signature)).hasMessageContaining("a CRL is not signed");
        assertThatThrownBy(() -> give(ca, leaf, onLeaf)).hasMessageContaining("something else");
        assertThatThrownBy(() -> ca.call(4, new RecordCall.ReadCrl(ca.name))).hasMessageContaining("no CRL");
        byte[] sixth = crl(6);
        give(ca, sixth, ca.sign(sixth));
        give(ca, fifth, signature);
        for (int node : List.of(1, 4)) {
            assertThat(((Reply.Holdings) ca.call(node, new RecordCall.Summarize())).crls())
                    .contains(new CrlState(ca.name, BigInteger.valueOf(6), BigInteger.valueOf(6)));
            assertThat(((Reply.Crl) ca.call(node, new RecordCall.ReadCrl(ca.name)))
                            .crl()
                            .toBeSigned())
                    .isEqualTo(Bytes.of(sixth));
        }
    }

    @Test
    void nothingIsSignedThatLetsAClientPassOverAnEntry() {
        BuiltInCa ca = new BuiltInCa(lab, "plain", OPEN).recorded();
        Revocation revoked = now(draft().encode(), RevocationReason.UNSPECIFIED);
        ca.keep(SIGNERS, ca.revocation(revoked, "admin"));
        ASN1Integer serial = new ASN1Integer(new BigInteger(revoked.serial(), 16));
        Time date = new Time(Date.from(revoked.time()));
        Extension delta = new Extension(Extension.deltaCRLIndicator, true, Der.encode(new ASN1Integer(0)));
        Extension unknown = new Extension(new ASN1ObjectIdentifier("1.2.3"), true, Der.encode(DERNull.INSTANCE));
        BigInteger one = BigInteger.ONE;

        Map.of(
                        crl(one, list -> {}, List.of(delta), revoked),
                        "an extension",
                        crl(one, list -> list.addCRLEntry(serial, date, CRLReason.removeFromCRL), List.of()),
                        "neither a revocation nor a hold",
                        crl(one, list -> list.addCRLEntry(serial, date, new Extensions(unknown)), List.of()),
                        "neither a revocation nor a hold",
                        crl(one, list -> list.setThisUpdate(Draft.day(1)), List.of(), revoked),
                        "dated in the future",
                        crl(BigInteger.TWO.pow(159).subtract(one), list -> {}, List.of(), revoked),
                        "out of range",
                        crl(0, revoked),
                        "out of range")
                .forEach((list, why) -> assertThatThrownBy(() -> ca.sign(list)).hasMessageContaining(why));
        assertThatThrownBy(() -> ca.sign(ocspResponse())).hasMessageContaining("signs no OCSP response");
    }

    @Test
    void aSerialServesOneCertificateAndNoneOnceItIsRevoked() {
        BuiltInCa ca = new BuiltInCa(lab, "serials", OPEN).recorded();
        Draft draft = draft();
        byte[] first = draft.encode();
        ca.sign(first);
        assertThatThrownBy(() -> ca.sign(draft.subject("CN=other.example.com").encode()))
                .hasMessageContaining("another certificate's");

        byte[] unborn = draft().encode();
        ca.keep(SIGNERS, ca.revocation(now(unborn, RevocationReason.SUPERSEDED), "admin"));
        assertThatThrownBy(() -> ca.sign(unborn)).hasMessageContaining("is revoked");
    }

    @Test
    void aKeyThatEjbcaUsesKeepsItsRulesAndNoRecord() {
        BuiltInCa outside = new BuiltInCa(lab, "ejbca", Policy.forOutsideCa(Draft.ISSUER, "requester"));
        byte[] leaf = draft().encode();
        for (byte[] message : List.of(leaf, crl(5, now(leaf, RevocationReason.SUPERSEDED)), crl(4), ocspResponse())) {
            outside.sign(CLUSTER.requester(), message, Optional.empty(), Optional.empty());
        }
        assertThat(outside.history(1, serialOf(leaf)).entries()).isEmpty();
        assertThatThrownBy(() -> outside.sign(crl(6))).hasMessageContaining("service may not use this key");
    }

    @Test
    void custodiansAreNotAskedForACrlThatDropsARevocationNorSignOneThatWasOvertaken(@TempDir Path folder) {
        Custodians custodians = new Custodians(lab, folder);
        List<Integer> two = List.of(1, 2);
        Act creation = new Act.CreateKey(Custodians.spec(KeySpec.Purpose.CA, 0, 1), two, Optional.of(OPEN));
        BuiltInCa ca = new BuiltInCa(
                        lab,
                        custodians.newEpoch(Optional.empty(), CLUSTER.approve("held", 0, creation), 1, List.of(0, 1)))
                .recorded();
        Function<byte[], Sitting> sitting = list -> Sitting.of(
                CLUSTER.roster(),
                Optional.of(ca.held),
                new Sitting.Signature(ca.request(CLUSTER.service(), list), Optional.empty(), Bytes.of(list)),
                Instant.now());
        SittingNotice notice = custodians.open(sitting.apply(crl(1)));
        ca.keep(two, ca.revocation(now(draft().encode(), RevocationReason.SUPERSEDED), "admin"));

        assertThat(custodians.close(notice, custodians.answers(notice, 0, 1), Reply.Result.class, Lab.Fault.NONE))
                .isEmpty();
        assertThat(lab.failureOf(1)).hasMessageContaining("drops the revocation");
        assertThatThrownBy(() -> custodians.open(sitting.apply(crl(2)))).hasMessageContaining("drops the revocation");
    }

    private static void give(BuiltInCa ca, byte[] toBeSigned, Bytes signature) {
        lab.call(4, new CallEnvelope(new Call.OnRecord(new RecordCall.KeepCrl(ca.name, signature)), toBeSigned));
    }

    private static byte[] ocspResponse() {
        ASN1OctetString hash = new DEROctetString(new byte[20]);
        CertID id = new CertID(new AlgorithmIdentifier(OIWObjectIdentifiers.idSHA1), hash, hash, new ASN1Integer(1));
        ASN1GeneralizedTime time =
                new DERGeneralizedTime(Date.from(Instant.now().truncatedTo(ChronoUnit.SECONDS)));
        SingleResponse unknown =
                new SingleResponse(id, new CertStatus(2, DERNull.INSTANCE), time, null, (Extensions) null);
        return Der.encode(new ResponseData(
                new ResponderID(Names.parse(Draft.ISSUER)), time, new DERSequence(unknown), (Extensions) null));
    }
}
