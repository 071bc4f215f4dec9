package io.coseal.signer.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.wire.Pause;
import io.coseal.wire.Problem;
import io.coseal.wire.json.DurableFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Optional;

/**
 * A running process's hold on its folder, which keeps a second one out. The system drops it however the
 * process dies, so it never names a stranger that has been given the same process id.
 */
public final class FolderLock implements AutoCloseable {
    private static final int TRIES = 20;

    /** Past the text, since Windows keeps readers out of a locked range. */
    private static final long LOCKED_BYTE = 1024;

    private final FileChannel file;

    private FolderLock(FileChannel file) {
        this.file = file;
    }

    public static FolderLock acquire(Path folder) {
        try {
            FileChannel file = FileChannel.open(fileIn(folder), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            // Someone who only looks holds the lock for a moment too.
            for (int tries = 0; file.tryLock(LOCKED_BYTE, 1, false) == null; tries++) {
                if (tries == TRIES) {
                    file.close();
                    throw Problem.CONFLICT.because("another process runs in " + folder + ". Stop it first.");
                }
                Pause.of(Duration.ofMillis(50));
            }
            file.truncate(0).write(ByteBuffer.wrap((ProcessHandle.current().pid() + "\n").getBytes(UTF_8)));
            return new FolderLock(file);
        } catch (IOException e) {
            throw DurableFiles.failure("write", fileIn(folder), e);
        }
    }

    /** The id of the other process that runs in the folder. */
    static synchronized Optional<Long> holder(Path folder) {
        try (FileChannel file = FileChannel.open(fileIn(folder))) {
            if (file.tryLock(LOCKED_BYTE, 1, true) != null) {
                return Optional.empty();
            }
            return Optional.of(new String(Channels.newInputStream(file).readNBytes(20), UTF_8).strip())
                    .filter(text -> text.matches("\\d{1,18}"))
                    .map(Long::valueOf);
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw DurableFiles.failure("read", fileIn(folder), e);
        }
    }

    @Override
    public void close() {
        try {
            file.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Path fileIn(Path folder) {
        return folder.resolve("process.pid");
    }
}
