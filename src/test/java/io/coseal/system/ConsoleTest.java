package io.coseal.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.signer.console.WebConsole;
import io.coseal.signer.store.Database;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Each job of the web console in Chromium, and approving on a terminal. The cluster needs both of its two administrators. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ConsoleTest {
    private static final String MARKUP = "<img src=x onerror=alert(1)>";

    private static LocalServers.Running running;
    private static Operator first;
    private static Operator second;
    private static WebConsole console;
    private static Browser browser;
    private static Path www;
    private static Path hostile;

    @BeforeAll
    static void start(@TempDir Path folder, @TempDir Path profile) {
        browser = new Browser(profile);
        running = LocalServers.Running.start(folder, Clock.systemUTC(), "--nodes 4 --admins 2");
        first = running.operator();
        second = new Operator(first.home().administrator("admin-2"));
        try (Approver approver = new Approver(second)) {
            first.createCa("web", "--alg", "ML-DSA-44");
        }
        www = issue("--san", "www.example.com", "--subject", "CN=www.example.com,O=Example");
        for (String host : List.of("shop", "mail", "vpn")) {
            issue("--san", host + ".example.com", "--subject", "CN=" + host + ".example.com,O=Example");
        }
        hostile = issue("--subject", "CN=" + MARKUP.replaceAll("[<>=]", "\\\\$0"));
        Operator.await("the first CRL", () -> first.run("doctor").status() == 0);
        console = WebConsole.start(second.home(), 0);
        browser.resize(1100, 620);
        browser.open(console.link());
    }

    @AfterAll
    static void stop() throws IOException {
        try (Browser closed = browser;
                WebConsole stopped = console;
                LocalServers.Running ended = running) {
            assertThat(browser == null ? List.of() : browser.errors()).allMatch(error -> error.contains("401"));
        }
    }

    @Test
    @Order(1)
    void healthShowsTheDoctorsFindingsTheNodesAndTheKeys() {
        assertThat(browser.text("main"))
                .contains(
                        "Nothing needs attention",
                        "You are admin-2",
                        first.home().roster().current().fingerprint(),
                        "any 3 of 4 nodes sign");
        assertThat(browser.evaluate("location.hash")).isEqualTo("#health");

        running.servers().stopNodes(List.of(4));
        browser.press("CAs");
        browser.press("Health");
        running.servers().up();

        assertThat(browser.text(".bad")).contains("Something needs attention", "down");
        assertThat(browser.text("tbody tr")).contains("node 4", "systemctl start coseal@node");
        browser.screenshot("health");
    }

    @Test
    @Order(2)
    void aCaIsShownWithItsCertificate() {
        browser.press("CAs");

        assertThat(browser.text("tbody")).contains("CN=web CA,O=Example");
        assertThat(browser.evaluate("decodeURIComponent(document.querySelector('a[download]').href)")
                        .toString())
                .endsWith(first.run("ca cert web").ok());
        browser.screenshot("cas");
    }

    @Test
    @Order(3)
    void aCertificateIsFoundHeldReleasedAndRevoked() {
        search("www");
        assertThat(browser.text("tbody"))
                .contains(Operator.serialOf(www), "valid")
                .doesNotContain("shop");

        browser.press("Revoke");
        browser.screenshot("revoke");
        browser.pressEnter();
        assertThat(statusOf(www)).contains("Status:  valid");

        revoke("certificateHold");
        assertThat(statusOf(www)).contains("certificateHold");
        browser.press("Release");
        browser.press("Release");
        assertThat(statusOf(www)).contains("Status:  valid");

        revoke("keyCompromise");
        assertThat(browser.text("#notice")).contains("Nodes [1, 2, 3, 4] confirm it");
        assertThat(browser.text("tbody")).contains("revoked", "keyCompromise");
        assertThat(statusOf(www)).contains("keyCompromise", "revoked for admin-2");
        search("example.com");
        browser.resize(1100, 520);
        browser.screenshot("certificates");
        browser.resize(1100, 620);
    }

    @Test
    @Order(4)
    void theAuditLogIsFilteredAndVerified() {
        browser.press("Audit log");
        assertThat(browser.text("tbody"))
                .contains("Create key web", "approved by admin-1, admin-2", "shop.example.com");
        browser.screenshot("audit");

        browser.type("event", "revoked");
        browser.press("Filter");
        assertThat(browser.text("tbody"))
                .contains("keyCompromise", Operator.serialOf(www))
                .doesNotContain("issued");

        browser.press("Run the full audit");
        assertThat(browser.text("#notice")).contains("All is in order");
    }

    @Test
    @Order(5)
    void aPolicyIsShownAsItsChangesAndThenApprovedOrRejected() {
        assertThat(propose(90)).contains("longestValidityDays: from 825 to 90");
        browser.press("Approvals");
        assertThat(browser.text("article"))
                .contains("Replace the policy of key web", "longestValidityDays: from 825 to 90", "1 of 2");
        browser.screenshot("approvals");
        browser.press("Approve");
        assertThat(browser.text("dialog")).contains("from 825 to 90");
        browser.press("Sign");
        assertThat(browser.text("main")).contains("2 of 2 approvals, and is done", "Nothing waits");
        assertThat(longestValidity()).isEqualTo(90);

        propose(3650);
        browser.press("CAs");
        browser.press("Approvals");
        browser.press("Reject");
        browser.type("reason", "too long");
        browser.press("Reject");
        assertThat(first.run("approval list --all").ok()).contains("rejected");
        assertThat(longestValidity()).isEqualTo(90);
    }

    @Test
    @Order(6)
    void revokingACaSignsNoProposalUnseen() {
        try (Approver approver = new Approver(second)) {
            first.run("ca certify --ca web --in", first.request("/CN=Branch CA"))
                    .ok();
        }
        search("Branch");
        revoke("superseded");

        assertThat(browser.text("#notice")).contains("under Approvals");
        browser.press("Approvals");
        assertThat(browser.text("article")).contains("Revoke the CA certificate of CN=Branch CA", "0 of 2");
        first.run("approval reject "
                        + first.home()
                                .client()
                                .proposals(true)
                                .get(0)
                                .proposal()
                                .id())
                .ok();
    }

    @Test
    @Order(7)
    void onATerminalNothingIsSignedBeforeAYes() {
        propose(100);
        String id = first.home().client().proposals(true).get(0).proposal().id();
        assertThat(second.run("approval show --json " + id).ok()).contains("from 90 to 100");

        Result refused = approveOnATerminal(id, "y");
        assertThat(refused.status()).isOne();
        assertThat(refused.out())
                .containsSubsequence("Replace the policy", "from 90 to 100", "Type yes", "nothing was signed");
        assertThat(longestValidity()).isEqualTo(90);

        assertThat(approveOnATerminal(id, "yes").ok()).contains("State: done");
        assertThat(longestValidity()).isEqualTo(100);
    }

    @Test
    @Order(8)
    void namesStayTextEveryPageFitsANarrowWindowAndNothingComesFromOutside() {
        propose(120);
        browser.resize(340, 700);
        for (String page : List.of("Health", "CAs", "Certificates", "Audit log", "Approvals")) {
            browser.press(page);
            assertThat(browser.evaluate("document.documentElement.scrollWidth <= innerWidth"))
                    .as(page)
                    .isEqualTo(true);
            assertThat(browser.count("img")).isZero();
            assertThat(browser.text("main").contains("img src"))
                    .as(page)
                    .isEqualTo(page.matches("Certificates|Audit log"));
            browser.screenshot("narrow " + page);
        }
        assertThat(browser.evaluate(
                        "performance.getEntriesByType('resource').every(({name}) => name.startsWith(origin + '/'))"))
                .isEqualTo(true);
        browser.resize(1100, 620);
    }

    @Test
    @Order(9)
    void whatTheServiceMakesUpIsMarkedAndNotRepeated() {
        Database database = running.servers().bean(Database.class);
        running.servers().withSyncPaused(() -> {
            database.write(
                    "UPDATE certificate SET subject = 'CN=harmless' WHERE serial = ?", Operator.serialOf(hostile));
            // Nothing proves the names of one with no signature, though the nodes confirm that its serial is revoked.
            database.write("UPDATE certificate SET signature = NULL WHERE serial = ?", Operator.serialOf(www));
            search("");
            assertThat(browser.text("tbody"))
                    .contains("shows no certificate that the CA signed", "shop.example.com")
                    .doesNotContain("harmless", "www.example.com");

            database.write("UPDATE ca_generation SET charter = (SELECT charter FROM signing_key)");
            browser.press("CAs");
            assertThat(browser.text("main .bad")).isNotEmpty();
            assertThat(browser.count("a[download]")).isZero();
        });
    }

    @Test
    @Order(10)
    void theLinkDoesNotOpenASecondTab() {
        browser.newTab();
        browser.open(console.link());
        assertThat(browser.text("main")).contains("has been used");
        browser.press("CAs");
        assertThat(browser.text("main")).contains("not signed in");
    }

    private static Path issue(String... names) {
        return first.save(
                Stream.concat(Stream.of("issue --ca web --key-type P-256 --key-out", first.newFile()), Stream.of(names))
                        .toArray());
    }

    private static void search(String name) {
        browser.press("Health");
        browser.press("Certificates");
        browser.type("name", name);
        browser.press("Search");
    }

    private static void revoke(String reason) {
        browser.press("Revoke");
        browser.type("reason", reason);
        browser.press("Revoke");
    }

    private static String statusOf(Path certificate) {
        return first.run("cert show --ca web --cert", certificate).ok();
    }

    /** Gives what the proposer is told. */
    private static String propose(int days) {
        String edited = first.run("policy show web").ok().replaceFirst("(\"longestValidityDays\": )\\d+", "$1" + days);
        return first.run("policy set web --no-wait --in", first.file(edited.getBytes(UTF_8)))
                .refused();
    }

    private static int longestValidity() {
        return first.home().client().policy("web").orElseThrow().longestValidityDays();
    }

    private static Result approveOnATerminal(String id, String typed) {
        String command = Release.command(second.home()).command().stream()
                .map(word -> "'" + word + "'")
                .collect(joining(" "));
        return Tool.named("sh")
                .run(
                        "-c",
                        "echo $1 | $2 -qec \"$3\" /dev/null",
                        "sh",
                        typed,
                        Tool.named("script").command().get(0),
                        command + " approval approve " + id);
    }
}
