package io.coseal.mpc.policy;

import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.KeyRecord;
import io.coseal.wire.Names;
import io.coseal.wire.Policy;
import io.coseal.wire.PublicIdentity;
import io.coseal.wire.Roster;
import io.coseal.wire.Text;
import java.math.BigInteger;
import java.util.Optional;
import org.bouncycastle.asn1.ocsp.ResponseData;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x509.TBSCertificate;

/** One key's policy, with the state that its rate needs. */
public final class PolicyCheck {
    private final Policy policy;
    private final X500Name issuer;
    private final AlgorithmIdentifier algorithm;
    private final SubjectPublicKeyInfo publicKey;

    /** Apart, so that a flood of certificates cannot hold up a revocation. */
    private final RateLimit certificates;

    private final RateLimit statuses;

    public PolicyCheck(KeyRecord key, Policy policy) {
        this.policy = policy;
        issuer = Names.parse(policy.issuer());
        algorithm = key.spec().algorithm().identifier();
        publicKey = SubjectPublicKeyInfo.getInstance(key.publicKey().toArray());
        certificates = new RateLimit(policy.signaturesPerMinute(), System::nanoTime);
        statuses = new RateLimit(policy.signaturesPerMinute(), System::nanoTime);
    }

    public static CosealException noPolicy(String key) {
        return Rule.ISSUER.broken("key " + key + " has no policy yet. Give it one with 'coseal ca init --key'"
                + " or 'coseal policy set'.");
    }

    public void requireServes(PublicIdentity requester, Roster roster) {
        Rule.REQUESTERS.require(policy.serves(requester, roster), requester.name() + " may not use this key");
    }

    /**
     * @param approved whether the administrators approved these very bytes
     * @throws CosealException naming the rule that forbids signing them
     */
    public ToBeSigned admit(byte[] message, Bytes context, boolean approved) {
        Rule.FORMAT.require(context.length() == 0, "a ca key signs with an empty context only");
        ToBeSigned parsed = ToBeSigned.parse(message);
        RateLimit rate = Rule.FORMAT.guard(() -> check(parsed, approved));
        Rule.RATE.require(rate.tryAcquire(), "over " + policy.signaturesPerMinute() + " a minute. Try again later.");
        return parsed;
    }

    private RateLimit check(ToBeSigned parsed, boolean approved) {
        if (parsed instanceof ToBeSigned.Cert certificate) {
            checkCertificate(certificate, approved);
            return certificates;
        }
        if (parsed instanceof ToBeSigned.Request request) {
            Rule.APPROVAL.require(approved, "a certificate request needs the administrators' approval");
            Rule.FORMAT.require(
                    request.tbs().getSubjectPublicKeyInfo().equals(publicKey), "the request is for another key");
            requireIssuer(request.tbs().getSubject());
            return certificates;
        }
        StatusRules rules = new StatusRules(policy, publicKey);
        if (parsed instanceof ToBeSigned.Crl crl) {
            requireIssuerAndAlgorithm(crl.tbs().getIssuer(), crl.tbs().getSignature());
            rules.check(crl.tbs());
        } else {
            ResponseData response = ((ToBeSigned.OcspResponse) parsed).tbs();
            Optional.ofNullable(response.getResponderID().getName()).ifPresent(this::requireIssuer);
            rules.check(response);
        }
        return statuses;
    }

    private void checkCertificate(ToBeSigned.Cert certificate, boolean approved) {
        TBSCertificate tbs = certificate.tbs();
        Rule.FORMAT.require(tbs.getVersionNumber() == 3, "only version 3 certificates are signed");
        BigInteger serial = tbs.getSerialNumber().getValue();
        Rule.FORMAT.require(
                serial.signum() > 0 && serial.toByteArray().length <= 20, "a serial is positive, in at most 20 octets");
        requireIssuerAndAlgorithm(tbs.getIssuer(), tbs.getSignature());
        if (!certificate.isForCa()) {
            new CertificateRules(policy).check(certificate);
        } else {
            Rule.APPROVAL.require(approved, "a CA certificate needs the administrators' approval");
        }
    }

    private void requireIssuerAndAlgorithm(X500Name name, AlgorithmIdentifier signature) {
        Rule.FORMAT.require(signature.equals(algorithm), "the signature algorithm is not this key's");
        requireIssuer(name);
    }

    private void requireIssuer(X500Name name) {
        Rule.ISSUER.require(
                Names.same(name, issuer),
                "this key signs as " + Text.brief(policy.issuer()) + ", not " + Text.brief(Names.format(name)));
    }
}
