package io.coseal.signer.cli;

import io.coseal.signer.admin.Auditor;
import io.coseal.wire.Problem;
import io.coseal.wire.json.Json;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "audit", description = "Check the nodes' logs.")
record AuditCommand(Console console) {

    @Command(
            description = "Find edited, removed or cut-off entries, and certificates that are not in the CA's records.")
    void verify(@Option(names = "--json", description = "For scripts.") boolean json) {
        console.progress("Reading the nodes' logs...");
        Auditor.Report report = Auditor.run(console.client());
        if (json) {
            console.out().print(Json.prettyWithNulls(report));
        } else {
            report.findings().forEach(console::print);
            console.print(
                    "Checked %d entries of nodes %s, and %d certificates against the CA's records.",
                    report.entries(), report.nodesRead(), report.certificates());
            if (report.outside() > 0) {
                console.print(report.outside()
                        + " more were signed for outside CA software, whose records were not checked.");
            }
        }
        if (!report.findings().isEmpty()) {
            throw Problem.REFUSED.because("the audit has " + report.findings().size()
                    + " finding(s). Keep copies of the nodes' audit folders.");
        }
        console.progress("All is in order.");
    }
}
