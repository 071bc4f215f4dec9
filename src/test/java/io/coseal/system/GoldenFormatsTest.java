package io.coseal.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import io.coseal.wire.CosealException;
import io.coseal.wire.json.FormatVersion;
import io.coseal.wire.json.Json;
import io.coseal.wire.json.TypeTag;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What is stored, signed or sent has these very bytes, whatever the classes and their packages are called. */
class GoldenFormatsTest {
    private static final Path GOLDEN = Path.of(System.getProperty("coseal.root"), "src/test/fixtures/golden");
    private static final List<Class<?>> RECORDS = shipped(JavaClass::isRecord);

    @Test
    void everyGoldenRecordIsReadAndWrittenAgainByteForByte() throws IOException {
        assertThat(lines("records.jsonl"))
                .isNotEmpty()
                .allMatch(line -> RECORDS.stream().anyMatch(type -> isRewritten(line, type)), "some record's JSON");
    }

    @Test
    void everyTaggedOrVersionedRecordHasAGoldenLine() throws IOException {
        List<String> golden = lines("records.jsonl");

        assertThat(RECORDS)
                .filteredOn(type ->
                        type.isAnnotationPresent(TypeTag.class) || type.isAnnotationPresent(FormatVersion.class))
                .isNotEmpty()
                .allMatch(type -> golden.stream().anyMatch(line -> isRewritten(line, type)), "in records.jsonl");
    }

    @Test
    void theMembersOfASealedInterfaceHaveDistinctTagsOrNoneHasOne() {
        for (Class<?> sealed :
                shipped(type -> type.isInterface() && type.reflect().isSealed())) {
            List<TypeTag> tags = Stream.of(sealed.getPermittedSubclasses())
                    .map(member -> member.getAnnotation(TypeTag.class))
                    .toList();
            if (tags.stream().anyMatch(Objects::nonNull)) {
                assertThat(tags).as(sealed.getName()).doesNotContainNull().doesNotHaveDuplicates();
            }
        }
    }

    /** A message's topic goes on the wire by its place, so the order counts too. */
    @Test
    void enumsKeepTheirLabelsAndGainOthersOnlyAtTheEnd() throws IOException {
        List<String> labels = shipped(JavaClass::isEnum).stream()
                .filter(Class::isEnum)
                .map(type -> Json.write(List.of(type.getEnumConstants())))
                .toList();

        assertThat(lines("enums.jsonl"))
                .isNotEmpty()
                .allMatch(
                        line -> labels.stream().anyMatch(all -> all.startsWith(line.replace("]", ""))),
                        "an enum's labels");
    }

    private static boolean isRewritten(String line, Class<?> type) {
        try {
            return Json.write(Json.read(line, type)).equals(line);
        } catch (CosealException | ClassCastException e) {
            return false;
        }
    }

    private static List<Class<?>> shipped(Predicate<JavaClass> which) {
        return BoundariesTest.SHIPPED.stream()
                .filter(which)
                .<Class<?>>map(JavaClass::reflect)
                .toList();
    }

    private static List<String> lines(String file) throws IOException {
        return Files.readAllLines(GOLDEN.resolve(file));
    }
}
