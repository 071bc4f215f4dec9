package io.coseal.jca;

import static java.util.Objects.requireNonNull;

import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.statement.Statement;
import java.io.ByteArrayOutputStream;
import java.security.AlgorithmParameters;
import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.InvalidParameterException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.SignatureException;
import java.security.SignatureSpi;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Predicate;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.jspecify.annotations.Nullable;

/** Pure ML-DSA with an empty context. The whole message goes to the nodes, so that their policy can judge it. */
final class ClusterSignature extends SignatureSpi {
    private final Optional<Algorithm> only;
    private final ByteArrayOutputStream message = new ByteArrayOutputStream();
    private @Nullable ClusterKey signingKey;
    private Predicate<Bytes> verifier = signature -> false;

    ClusterSignature(Optional<Algorithm> only) {
        this.only = only;
    }

    @Override
    protected void engineInitSign(PrivateKey key) throws InvalidKeyException {
        if (!(key instanceof ClusterKey handle)) {
            throw new InvalidKeyException("this provider signs only with keys from its own key store");
        }
        requireAllowed(handle.record().spec().algorithm());
        signingKey = handle;
        message.reset();
    }

    @Override
    protected void engineInitVerify(PublicKey key) throws InvalidKeyException {
        AlgorithmIdentifier identifier =
                SubjectPublicKeyInfo.getInstance(key.getEncoded()).getAlgorithm();
        Algorithm algorithm = Arrays.stream(Algorithm.values())
                .filter(known -> known.identifier().equals(identifier))
                .findFirst()
                .orElseThrow(() -> new InvalidKeyException("not an ML-DSA key"));
        requireAllowed(algorithm);
        verifier = signature -> algorithm.verifies(Bytes.of(key.getEncoded()), takeMessage(), signature);
        message.reset();
    }

    @Override
    protected void engineUpdate(byte next) throws SignatureException {
        engineUpdate(new byte[] {next}, 0, 1);
    }

    @Override
    protected void engineUpdate(byte[] bytes, int offset, int length) throws SignatureException {
        if (length > Statement.SignRequest.LARGEST_MESSAGE - message.size()) {
            throw new SignatureException("a message has at most 16 MiB");
        }
        message.write(bytes, offset, length);
    }

    /** The exception carries no cause: a host may send it to a client that does not have our classes. */
    @Override
    @SuppressWarnings("UnusedException")
    protected byte[] engineSign() throws SignatureException {
        try {
            return requireNonNull(signingKey).sign(takeMessage());
        } catch (CosealException e) {
            throw new SignatureException("Coseal: " + e.getMessage());
        }
    }

    @Override
    protected boolean engineVerify(byte[] signature) {
        return verifier.test(Bytes.of(signature));
    }

    @Override
    protected void engineSetParameter(AlgorithmParameterSpec parameters) throws InvalidAlgorithmParameterException {
        if (parameters != null) {
            throw new InvalidAlgorithmParameterException(
                    "this provider signs with an empty context, and takes no parameters");
        }
    }

    @Override
    protected @Nullable AlgorithmParameters engineGetParameters() {
        return null;
    }

    @Override
    @SuppressWarnings("deprecation")
    protected void engineSetParameter(String name, Object value) {
        throw new InvalidParameterException("this provider takes no parameters");
    }

    @Override
    @SuppressWarnings("deprecation")
    protected Object engineGetParameter(String name) {
        throw new InvalidParameterException("this provider takes no parameters");
    }

    private void requireAllowed(Algorithm ofKey) throws InvalidKeyException {
        if (only.orElse(ofKey) != ofKey) {
            throw new InvalidKeyException(
                    "the key is " + ofKey + ", but the signature algorithm is " + only.orElseThrow());
        }
    }

    private byte[] takeMessage() {
        byte[] bytes = message.toByteArray();
        message.reset();
        return bytes;
    }
}
