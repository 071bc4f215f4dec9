package io.coseal.signer.cli;

import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.statement.CustodianCommittee;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.Membership;
import io.coseal.wire.statement.Preprocessing;
import io.coseal.wire.statement.TrustModel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The options that choose a trust model. */
final class TrustModelOptions {
    @Option(
            names = "--trust",
            paramLabel = "MODEL",
            description = {
                "majority (default): any 2t+1 nodes sign; safe while at most t are compromised.",
                "threshold: any T nodes sign; safe while fewer than T are compromised, and the provider is honest if there is one.",
                "custodian: any T people answer, and two nodes sign; safe while fewer than T people are compromised, and one of those nodes and any provider are honest.",
                "combiner: any T nodes and the combiner sign; safe while fewer than T are compromised and the combiner is honest, as it can compute the key.",
                "If T is all of them, any one can destroy the key. Backups count as holders, and the administrators' quorum can take the key."
            })
    private Optional<TrustModel> trust = Optional.empty();

    @Option(
            names = "--preprocessing",
            paramLabel = "SOURCE",
            description = {
                "For threshold and custodian. Default: provider if the cluster has one, and in a reshare what the key has.",
                "provider: fast, but it must be up, and can expose the key by dealing wrongly or with one node.",
                "nodes: trusts no one else, takes seconds for each signature, and allows up to 5 signers."
            })
    private Optional<Preprocessing> preprocessing = Optional.empty();

    @Option(names = "--tolerate", paramLabel = "t", description = "For majority: 1 to 31. Default: 1.")
    private Optional<Integer> tolerance = Optional.empty();

    @Option(names = "--threshold", paramLabel = "T", description = "For the other models: 2 to 63. Default: 2.")
    private Optional<Integer> threshold = Optional.empty();

    @Option(
            names = "--custodians",
            paramLabel = "NAME",
            split = ",",
            description = "For custodian. Default: all in the roster.")
    private List<String> custodians = new ArrayList<>();

    @Option(
            names = "--window",
            paramLabel = "TIME",
            converter = DurationConverter.class,
            description = "How long custodians have to answer: up to 7d. Default: 1d.")
    private Optional<Duration> window = Optional.empty();

    /** What is not given stays as it is in the usual spec. */
    KeySpec appliedTo(KeySpec usual, Membership cluster) {
        TrustModel chosen =
                model(usual.trust(), cluster.provider().isPresent() ? Preprocessing.PROVIDER : Preprocessing.NODES);
        if (!chosen.isOffline()) {
            int tolerated = tolerance(chosen.isFormOf(usual.trust()) ? usual.tolerance() : 1);
            return new KeySpec(usual.algorithm(), usual.mode(), usual.purpose(), chosen, tolerated);
        }
        List<PublicIdentity> known = cluster.custodians();
        Optional<CustodianCommittee> before = usual.custody();
        CustodianCommittee custody = new CustodianCommittee(
                custodians.isEmpty()
                        ? before.map(CustodianCommittee::custodians).orElse(known)
                        : custodians.stream().map(name -> named(name, known)).toList(),
                threshold.or(() -> before.map(CustodianCommittee::threshold)).orElse(2),
                window.or(() -> before.map(CustodianCommittee::window))
                        .orElse(CustodianCommittee.USUAL_WINDOW)
                        .toSeconds());
        return new KeySpec(usual.algorithm(), usual.mode(), usual.purpose(), chosen, 1, Optional.of(custody));
    }

    /** @param source unless the options or the usual model have one */
    TrustModel model(TrustModel usual, Preprocessing source) {
        TrustModel chosen =
                trust.orElse(threshold.isPresent() && usual.needsHonestMajority() ? TrustModel.THRESHOLD : usual);
        if (chosen.needsHonestMajority() ? threshold.isPresent() : tolerance.isPresent()) {
            throw Problem.INVALID.because(
                    "--tolerate goes with --trust majority, and --threshold with the other models");
        }
        if (!chosen.isOffline() && (!custodians.isEmpty() || window.isPresent())) {
            throw Problem.INVALID.because("--custodians and --window go with --trust custodian");
        }
        if (preprocessing.isPresent() && chosen.preprocessing().isEmpty()) {
            throw Problem.INVALID.because("--preprocessing goes with --trust threshold and --trust custodian");
        }
        // 'key list --json' names a model together with its source, and that name is taken too.
        return chosen.with(preprocessing
                .or(() -> chosen.usesObliviousTransfer() ? chosen.preprocessing() : usual.preprocessing())
                .orElse(source));
    }

    /** How many holders may be compromised. */
    int tolerance(int usual) {
        return threshold.map(signers -> signers - 1).or(() -> tolerance).orElse(usual);
    }

    private static PublicIdentity named(String name, List<PublicIdentity> known) {
        return known.stream()
                .filter(custodian -> custodian.name().equals(name))
                .findFirst()
                .orElseThrow(() -> Problem.NOT_FOUND.because(
                        "the roster has no custodian '" + Text.brief(name) + "'. See 'coseal roster show'."));
    }
}
