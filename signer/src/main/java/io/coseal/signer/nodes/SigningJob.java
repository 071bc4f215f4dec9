package io.coseal.signer.nodes;

import io.coseal.node.call.Call;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.crypto.SignOptions;
import io.coseal.wire.statement.Commission;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.x509.Responders;
import io.coseal.wire.x509.ToBeSigned;
import java.util.Optional;

/**
 * One message to be signed.
 *
 * @param request the requester's signed word, which each node checks
 * @param approval the administrators', for what policy alone does not allow
 */
@SuppressWarnings("ArrayRecordComponent")
public record SigningJob(
        KeyRecord key, Signed request, Optional<Signed> approval, Optional<Commission> commission, byte[] message) {
    public SigningJob(KeyRecord key, Signed request, Optional<Signed> approval, byte[] message) {
        this(key, request, approval, Optional.empty(), message);
    }

    /** A CRL, an OCSP response or a responder's certificate. It only decides the turn, and the nodes judge the bytes. */
    boolean isStatusWork() {
        if (key.spec().purpose() != KeySpec.Purpose.CA || commission.isPresent()) {
            return false;
        }
        if (message.length > ToBeSigned.LARGEST_CERTIFICATE) {
            return true;
        }
        try {
            ToBeSigned parsed = ToBeSigned.parse(message);
            return parsed instanceof ToBeSigned.Cert certificate
                    ? Responders.isOnlyForOcsp(certificate)
                    : !(parsed instanceof ToBeSigned.Request);
        } catch (CosealException e) {
            return false;
        }
    }

    /** Large messages and approvals travel alone. */
    boolean canShareRounds() {
        return Call.SignAll.suits(key) && approval.isEmpty() && message.length <= ToBeSigned.LARGEST_CERTIFICATE;
    }

    boolean isMetBy(Bytes signature) {
        SignOptions options = request.unverified(Statement.SignRequest.class).options();
        return key.spec().algorithm().verifies(key.publicKey(), options, message, signature);
    }
}
