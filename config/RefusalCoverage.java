import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedStackTrace;
import jdk.jfr.consumer.RecordingFile;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.IMethodCoverage;
import org.jacoco.core.tools.ExecFileLoader;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Lists the refusals and aborts that no test reached, and fails if there are any. {@code mvn test -Pcoverage} runs it
 * with a pattern for source files, and the modules' folders.
 *
 * <p>A line that throws or builds an exception is reached if JaCoCo saw all of it run. JaCoCo cannot tell whether a call
 * of {@code orElseThrow(supplier)} or {@code require(condition, ...)} ever failed, so those must be in the stack of an
 * exception that the flight recorder saw.
 *
 * <p>One kind of line is exempt: an IllegalStateException or UncheckedIOException with a cause. That is how the code
 * wraps a checked exception that a working JDK never throws, such as for a missing AES.
 */
public final class RefusalCoverage {
    private static final Pattern THROW = Pattern.compile("\\bthrow\\b");
    private static final Set<String> WRAPPERS =
            Set.of("java/lang/IllegalStateException", "java/io/UncheckedIOException");

    private record Site(Path source, int line, String text) {}

    private record Call(String callerClass, int line, String callee) {}

    private final ExecFileLoader executed = new ExecFileLoader();
    private final Set<Call> failedCalls = new HashSet<>();
    private final Map<Site, Boolean> reached =
            new TreeMap<>(Comparator.comparing(Site::source).thenComparing(Site::line));
    private final Set<Site> exempt = new HashSet<>();

    public static void main(String[] args) throws IOException {
        List<Path> modules = Stream.of(args).skip(1).map(Path::of).toList();
        RefusalCoverage coverage = new RefusalCoverage();
        for (Path module : modules) {
            coverage.loadRecordings(module.resolve("target"));
        }
        for (Path module : modules) {
            try (Stream<Path> files = Files.walk(module.resolve("target/classes"))) {
                for (Path file : files.filter(f -> f.toString().endsWith(".class")).toList()) {
                    coverage.scan(module, Files.readAllBytes(file), Pattern.compile(args[0]));
                }
            }
        }
        System.exit(coverage.report() ? 0 : 1);
    }

    /** A module has none if none of its tests was chosen. */
    private void loadRecordings(Path target) throws IOException {
        if (Files.exists(target.resolve("jacoco.exec"))) {
            executed.load(target.resolve("jacoco.exec").toFile());
            try (RecordingFile exceptions = new RecordingFile(target.resolve("exceptions.jfr"))) {
                while (exceptions.hasMoreEvents()) {
                    noteFailedCalls(exceptions.readEvent().getStackTrace());
                }
            }
        }
    }

    private void noteFailedCalls(RecordedStackTrace stack) {
        List<RecordedFrame> frames = stack == null ? List.of() : stack.getFrames();
        for (int i = 1; i < frames.size(); i++) {
            failedCalls.add(new Call(
                    frames.get(i).getMethod().getType().getName().replace('.', '/'),
                    frames.get(i).getLineNumber(),
                    frames.get(i - 1).getMethod().getName()));
        }
    }

    private void scan(Path module, byte[] classFile, Pattern chosen) throws IOException {
        ClassNode type = new ClassNode();
        new ClassReader(classFile).accept(type, 0);
        Path source = module.resolve("src/main/java").resolve(type.name).resolveSibling(type.sourceFile);
        if (!chosen.matcher(source.toString()).find()) {
            return;
        }
        List<String> lines = Files.readAllLines(source);
        // By method, as a lambda shares its line with the code around it.
        Map<String, IMethodCoverage> methods = new HashMap<>();
        new Analyzer(
                        executed.getExecutionDataStore(),
                        found -> found.getMethods().forEach(m -> methods.put(m.getName() + m.getDesc(), m)))
                .analyzeClass(classFile, type.name);
        for (MethodNode method : type.methods) {
            IMethodCoverage coverage = methods.get(method.name + method.desc);
            Site site = null;
            for (AbstractInsnNode instruction : method.instructions) {
                if (instruction instanceof LineNumberNode at) {
                    site = new Site(source, at.line, lines.get(at.line - 1).strip());
                } else if (site != null && coverage != null) {
                    judge(type, instruction, site, coverage);
                }
            }
        }
    }

    private void judge(ClassNode type, AbstractInsnNode instruction, Site site, IMethodCoverage coverage) {
        boolean ran = coverage.getLine(site.line).getInstructionCounter().getMissedCount() == 0;
        // The compiler throws too, at the end of a finally block.
        if (instruction.getOpcode() == Opcodes.ATHROW && THROW.matcher(site.text).find()) {
            reached.merge(site, ran, Boolean::logicalAnd);
        } else if (instruction instanceof MethodInsnNode call) {
            if (WRAPPERS.contains(call.owner) && call.desc.matches(".*(Throwable|Exception);\\)V")) {
                exempt.add(site);
            } else if (buildsException(call)) {
                reached.merge(site, ran, Boolean::logicalAnd);
            } else if (mayRefuse(call)) {
                reached.merge(
                        site, failedCalls.contains(new Call(type.name, site.line, call.name)), Boolean::logicalAnd);
            }
        }
    }

    private static boolean buildsException(MethodInsnNode call) {
        return call.name.equals("<init>") ? call.owner.endsWith("Exception") : call.desc.endsWith("Exception;");
    }

    private static boolean mayRefuse(MethodInsnNode call) {
        return call.name.equals("orElseThrow") && !call.desc.startsWith("()")
                || call.name.startsWith("require") && call.desc.startsWith("(Z");
    }

    private boolean report() {
        reached.keySet().removeAll(exempt);
        List<Site> missed = reached.keySet().stream().filter(site -> !reached.get(site)).toList();
        missed.forEach(site -> System.out.printf("%s:%d: %s%n", site.source, site.line, site.text));
        System.out.printf(
                "Tests reach %d of %d refusals and aborts. %d more lines are exempt.%n",
                reached.size() - missed.size(), reached.size(), exempt.size());
        return missed.isEmpty() && !reached.isEmpty();
    }
}
