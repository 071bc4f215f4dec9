package io.coseal.signer.admin;

import io.coseal.client.SignerClient;
import io.coseal.signer.api.CaApi;
import io.coseal.wire.Problem;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.policy.Credential;
import io.coseal.wire.statement.Act;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Adds, lists and removes credentials. */
public record CredentialAdmin(Proposer proposer) {
    /** @param approvers the administrators whose signatures are on it */
    public record Approved(Credential credential, List<String> approvers) {}

    /** Expired ones too. A compromised service could leave some out, but the nodes' logs name them all. */
    public static List<Approved> list(SignerClient client) {
        return client.transport().get("/credentials", CaApi.Credentials.class).approvals().stream()
                .flatMap(signed -> client.roster().approvedOnce(signed).act() instanceof Act.AddCredential added
                        ? Stream.of(
                                new Approved(added.credential(), client.roster().pastApproversOf(signed)))
                        : Stream.empty())
                .toList();
    }

    /** Whether this key is in force, or waits for approval. Any other may have been removed because it leaked. */
    public boolean isInUse(PublicIdentity identity) {
        return find(identity.name())
                        .filter(held -> held.identity().equals(identity))
                        .isPresent()
                || proposer.client()
                        .findOwn(earlier -> earlier.act() instanceof Act.AddCredential added
                                && added.credential().identity().equals(identity))
                        .isPresent();
    }

    /** @param own the key that the new credential is to have, if it has one already */
    public void requireFree(String name, Optional<PublicIdentity> own) {
        SignerClient client = proposer.client();
        if (find(name)
                .filter(held -> !held.hasExpired(client.now()) && !own.equals(Optional.of(held.identity())))
                .isPresent()) {
            throw Problem.CONFLICT.because(
                    "credential " + name + " exists, with another key. Remove it first, or choose another name.");
        }
        requireNotInRoster(name);
    }

    public void requireNotInRoster(String name) {
        if (proposer.client().roster().current().memberNamed(name).isPresent()) {
            throw Problem.CONFLICT.because(name + " is in the roster. Choose another name for the credential.");
        }
    }

    /** Gives the nodes that have stored it. */
    public List<Integer> add(Credential credential) {
        return proposer.decide(
                new Act.AddCredential(credential),
                earlier -> earlier instanceof Act.AddCredential added
                        && added.credential().until(credential.expires()).equals(credential));
    }

    public List<Integer> remove(String name) {
        Act act = new Act.RemoveCredential(name);
        if (find(name).isEmpty()) {
            throw Problem.NOT_FOUND.because("there is no credential " + name + ". See 'coseal credential list'.");
        }
        // Never resumed: the service could pass off the removal of an earlier credential of that name as this one.
        return proposer.decide(act, earlier -> false);
    }

    private Optional<Credential> find(String name) {
        return list(proposer.client()).stream()
                .map(Approved::credential)
                .filter(held -> held.name().equals(name))
                .findFirst();
    }
}
