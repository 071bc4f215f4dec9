package io.coseal.wire.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DurableFilesTest {
    private static final int LIMIT = 16 << 20;

    private record Note(String text) {}

    private record Chain(Optional<Chain> next) {}

    @TempDir
    Path folder;

    @Test
    void theParentOfEachNewFolderIsForcedToDisk() throws IOException {
        Path file = folder.resolve("node/shares/key.json");

        assertThat(forcedBy(() -> DurableFiles.write(file, new Note("a"))))
                .containsExactly(folder, folder.resolve("node"), folder.resolve("node/shares"));
        assertThat(forcedBy(() -> DurableFiles.write(file, new Note("b")))).containsExactly(file.getParent());
        assertThat(forcedBy(() -> DurableFiles.delete(file))).containsExactly(file.getParent());
    }

    @Test
    void theLargestDocumentIsReadBack() {
        Note note = noteOf(LIMIT);
        DurableFiles.write(folder.resolve("note.json"), note);

        assertThat(folder.resolve("note.json")).hasSize(LIMIT);
        assertThat(DurableFiles.read(folder.resolve("note.json"), Note.class).equals(note))
                .isTrue();
    }

    @Test
    void aDocumentTooLargeToReadBackLeavesTheDiskAsItWas() {
        assertThatThrownBy(() -> DurableFiles.write(folder.resolve("new/note.json"), noteOf(LIMIT + 1)))
                .hasMessageContaining("note.json is over the limit of 16384 KiB");
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void aDocumentThatTheParserWouldRefuseLeavesTheOldOneInPlace() {
        Path file = folder.resolve("chain.json");
        Chain chain = new Chain(Optional.empty());
        for (int depth = 1; depth < 16; depth++) {
            chain = new Chain(Optional.of(chain));
        }
        DurableFiles.write(file, chain);
        Chain deeper = new Chain(Optional.of(chain));

        assertThatThrownBy(() -> DurableFiles.write(file, deeper)).hasMessageContainingAll("chain.json", "16 deep");
        assertThat(DurableFiles.read(file, Chain.class)).isEqualTo(chain);
    }

    @Test
    void aFileIsReadUpToTheLimitAndNoFurther() throws IOException {
        Path file = Files.write(folder.resolve("bytes"), new byte[1024]);

        assertThat(DurableFiles.readBytes(file, 1024)).hasSize(1024);
        assertThatThrownBy(() -> DurableFiles.readBytes(file, 1023)).hasMessageContaining("over the limit");
    }

    @Test
    void eachFailureNamesTheFileAndTheCause() throws IOException {
        Path file = Files.writeString(folder.resolve("file"), "{");

        assertThatThrownBy(() -> DurableFiles.read(file, Note.class)).hasMessageStartingWith(file + ": not valid JSON");
        assertThatThrownBy(() -> DurableFiles.read(folder.resolve("none"), Note.class))
                .hasMessageEndingWith("none: there is no such file or folder");
        assertThatThrownBy(() -> DurableFiles.write(file.resolve("below/note.json"), new Note("")))
                .hasMessageContainingAll("cannot", file.toString(), "a file is in the way");
        assertThatThrownBy(() -> DurableFiles.delete(folder)).hasMessageStartingWith("cannot delete " + folder);
        assertThatThrownBy(() -> DurableFiles.writeBytes(folder.getRoot(), new byte[0]))
                .hasMessageEndingWith("is not in any folder");
        assertThat(DurableFiles.failure("read", file, new AccessDeniedException("")))
                .hasMessageEndingWith("permission denied");
    }

    @Test
    void aFailedWriteLeavesNoTemporaryFile() throws IOException {
        Path inTheWay = Files.createDirectories(folder.resolve("taken/full")).getParent();

        assertThatThrownBy(() -> DurableFiles.writeBytes(inTheWay, new byte[1])).hasMessageStartingWith("cannot write");
        assertThat(folder.toFile().list()).containsExactly("taken");
    }

    @Test
    void aFolderThatCannotBeListedIsAnErrorAndNotEmpty() {
        assertThatThrownBy(() -> DurableFiles.list(folder.resolve("missing"), "*"))
                .hasMessageContaining("no such file or folder");
    }

    private static Note noteOf(int bytes) {
        return new Note("x".repeat(bytes - Json.pretty(new Note("")).length()));
    }

    /** The JDK's flight recorder sees each real call of FileChannel.force. */
    private List<Path> forcedBy(Runnable action) throws IOException {
        Path events = folder.resolve("events.jfr");
        try (Recording recording = new Recording()) {
            recording.enable("jdk.FileForce").withoutThreshold();
            recording.start();
            action.run();
            recording.dump(events);
        }
        return RecordingFile.readAllEvents(events).stream()
                .filter(event -> event.getEventType().getName().equals("jdk.FileForce"))
                .sorted(Comparator.comparing(RecordedEvent::getStartTime))
                .map(event -> Path.of(event.getString("path")))
                .filter(path -> path.startsWith(folder) && Files.isDirectory(path))
                .toList();
    }

    @Test
    void aMoveThatFailsNamesItsTarget(@TempDir Path empty) {
        assertThatThrownBy(() -> DurableFiles.move(empty.resolve("missing"), empty.resolve("target")))
                .hasMessageContainingAll("cannot write", "target", "no such file");
    }
}
