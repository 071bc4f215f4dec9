package io.coseal.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.signer.cluster.HomeFolder;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Custodians with homes beside the operator's, all under one passphrase. */
record CustodianGroup(Operator operator, Path passphrase) {
    /** Adds them to the roster. */
    static CustodianGroup join(Operator operator, List<String> names) {
        CustodianGroup group = new CustodianGroup(operator, operator.file("correct horse battery\r\n".getBytes(UTF_8)));
        Stream<Object> cards = names.stream()
                .flatMap(name -> Stream.of(
                        "--add",
                        group.custodian(name)
                                .save("identity custodian " + name + " --new-passphrase-file", group.passphrase)));
        operator.run(Stream.concat(Stream.of("roster change"), cards).toArray()).ok();
        Path roster = operator.save("roster export");
        String fingerprint = operator.home().roster().current().fingerprint();
        names.forEach(name -> group.custodian(name)
                .run("roster install", roster, "--fingerprint", fingerprint)
                .ok());
        return group;
    }

    Operator custodian(String name) {
        return new Operator(new HomeFolder(operator.home().path().resolveSibling(name)));
    }

    /** Runs a command that must wait, and gives its sitting. */
    String ask(String command) {
        String complaint = operator.run(command).refused();
        Matcher sitting = Pattern.compile("sitting (\\w{32}) waits").matcher(complaint);
        assertThat(sitting.find()).as(complaint).isTrue();
        return sitting.group(1);
    }

    Result answer(String name, String sitting) {
        return custodian(name).run("custodian answer " + sitting + " --yes --passphrase-file", passphrase);
    }

    void answerAll(String sitting, String... names) {
        Stream.of(names).forEach(name -> answer(name, sitting).ok());
    }
}
