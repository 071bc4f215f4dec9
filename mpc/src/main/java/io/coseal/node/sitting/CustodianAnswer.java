package io.coseal.node.sitting;

import io.coseal.mpc.custody.SplitShare;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.json.Json;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.CustodianCommittee;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * What a custodian signs, inside a {@link Statement.Answer}.
 *
 * @param halves if they lend their share
 * @param inbox if they are to get a new share, a one-time ML-KEM key for it
 */
public record CustodianAnswer(PublicIdentity custodian, Optional<SplitShare> halves, Optional<Bytes> inbox) {
    private static final int INBOX_BYTES = 1568;

    /** @throws CosealException naming the custodian, if it is late, altered, or for another sitting */
    public static CustodianAnswer verified(Signed signed, Sitting sitting, Roster roster, Instant now) {
        String name = claimedAuthor(signed);
        List<PublicIdentity> asked = sitting.asked().stream()
                .filter(custodian -> custodian.name().equals(name)
                        && roster.current().custodians().contains(custodian))
                .toList();
        if (asked.isEmpty()) {
            throw refusal(name, "is not from a custodian of key " + sitting.keyName());
        }
        List<PublicIdentity> signers = signed.signersAmong(asked);
        if (signers.isEmpty()) {
            throw altered(name);
        }
        Statement.Answer statement = roster.read(signed, Statement.Answer.class);
        if (!statement.sitting().equals(sitting.digest())) {
            throw refusal(name, "is for another sitting");
        }
        if (sitting.isOver(now)) {
            throw late(name, sitting);
        }
        CustodianAnswer answer = unverified(signed);
        if (!signers.contains(answer.custodian) || !answer.fits(sitting)) {
            throw refusal(name, "does not hold what the sitting asks for");
        }
        return answer;
    }

    public static CustodianAnswer unverified(Signed signed) {
        return Json.read(signed.unverified(Statement.Answer.class).contents().toArray(), CustodianAnswer.class);
    }

    /** Whether enough lend their shares, and all who are to get one have an inbox. */
    public static boolean areEnough(List<CustodianAnswer> answers, Sitting sitting) {
        return answers.stream().filter(answer -> answer.halves.isPresent()).count()
                        >= sitting.lenders().map(CustodianCommittee::threshold).orElse(0)
                && answers.stream().map(CustodianAnswer::custodian).toList().containsAll(sitting.receivers());
    }

    public static String claimedAuthor(Signed signed) {
        return signed.endorsements().stream()
                .findFirst()
                .map(endorsement -> Text.brief(endorsement.signer()))
                .orElse("no one");
    }

    public static CosealException altered(String name) {
        return refusal(name, "has been altered. Have them answer again");
    }

    public static CosealException late(String name, Sitting sitting) {
        return refusal(name, "is late: the sitting expired at " + sitting.expires());
    }

    public static CosealException repeated(String name) {
        return refusal(name, "is repeated: each custodian answers once");
    }

    public static CosealException refusal(String name, String why) {
        return Problem.REFUSED.because("the answer of " + name + " " + why + ".");
    }

    private boolean fits(Sitting sitting) {
        boolean mayLend = sitting.lenders()
                .filter(custody -> custody.custodians().contains(custodian))
                .isPresent();
        return (halves.isEmpty() || mayLend)
                && (halves.isPresent() || inbox.isPresent())
                && inbox.filter(key -> key.length() == INBOX_BYTES).isPresent()
                        == sitting.receivers().contains(custodian);
    }
}
