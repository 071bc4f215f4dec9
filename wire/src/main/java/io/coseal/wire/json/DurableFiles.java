package io.coseal.wire.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Secret;
import io.coseal.wire.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.StreamSupport;
import org.apache.commons.io.function.IOConsumer;

/** Reads and writes whole files, with errors that name the file. */
public final class DurableFiles {
    /** Room for the largest call that a node has ever stored whole. */
    private static final int LARGEST_DOCUMENT = 16 << 20;

    private DurableFiles() {}

    public static <T> T read(Path file, Class<T> type) {
        return parse(file, readBytes(file, LARGEST_DOCUMENT), type);
    }

    public static byte[] readBytes(Path file, int limit) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(limit + 1);
            requireWithin(limit, file, bytes.length);
            return bytes;
        } catch (IOException e) {
            throw failure("read", file, e);
        }
    }

    public static List<Path> list(Path folder, String glob) {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, glob)) {
            return StreamSupport.stream(files.spliterator(), false).toList();
        } catch (IOException e) {
            throw failure("read", folder, e);
        }
    }

    /** Through one buffer of its own, as a stream's would be left behind unwiped. */
    public static Secret readSecret(Path file, int limit) {
        try (InputStream in = Files.newInputStream(file);
                Secret buffer = Secret.wrap(new byte[limit + 1])) {
            int length = in.readNBytes(buffer.bytes(), 0, buffer.length());
            requireWithin(limit, file, length);
            return Secret.wrap(Arrays.copyOf(buffer.bytes(), length));
        } catch (IOException e) {
            throw failure("read", file, e);
        }
    }

    /** Invariant "bounded cost". Refuses, before it touches the disk, whatever {@link #read} would refuse. */
    public static void write(Path file, Record document) {
        write(file, document, LARGEST_DOCUMENT);
    }

    /** @param limit the one that the document's reader has */
    public static void write(Path file, Record document, int limit) {
        byte[] bytes = Json.pretty(document).getBytes(UTF_8);
        requireWithin(limit, file, bytes.length);
        parse(file, bytes, document.getClass());
        writeBytes(file, bytes);
    }

    /** Replaces the file in one step, durably, and for its owner's eyes only. */
    public static void writeBytes(Path file, byte[] bytes) {
        writeStream(file, out -> out.write(bytes));
    }

    /** The same, for what may not fit in memory. If the writer fails, the file stays as it was. */
    public static void writeStream(Path file, IOConsumer<OutputStream> writer) {
        replace(file, writer, false);
    }

    /** The same as {@link #writeBytes}, for anyone to read. */
    public static void writePublic(Path file, byte[] bytes) {
        replace(file, out -> out.write(bytes), true);
    }

    private static void replace(Path file, IOConsumer<OutputStream> writer, boolean forAnyone) {
        Path folder = createFolder(parentOf(file));
        try {
            Path temporary = Files.createTempFile(folder, ".", ".tmp");
            try {
                try (FileChannel channel = FileChannel.open(temporary, StandardOpenOption.WRITE)) {
                    writer.accept(Channels.newOutputStream(channel));
                    channel.force(true);
                }
                if (forAnyone && !temporary.toFile().setReadable(true, false)) {
                    throw new IOException("others cannot be allowed to read it");
                }
                Files.move(temporary, file, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(temporary);
            }
            syncFolder(folder);
        } catch (IOException e) {
            throw failure("write", file, e);
        }
    }

    /**
     * Makes the folder and any that are missing above it, so that they outlast a power cut. Synchronized, so
     * that no thread finds a folder that another has made and not yet forced to disk.
     */
    public static synchronized Path createFolder(Path folder) {
        if (!Files.isDirectory(folder)) {
            Path parent = createFolder(parentOf(folder));
            try {
                Files.createDirectories(folder);
                syncFolder(parent);
            } catch (IOException e) {
                throw failure("create", folder, e);
            }
        }
        return folder;
    }

    /** Within one folder, in one step, and durably. */
    public static void move(Path from, Path to) {
        try {
            Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
            syncFolder(parentOf(to));
        } catch (IOException e) {
            throw failure("write", to, e);
        }
    }

    public static void delete(Path file) {
        try {
            Files.deleteIfExists(file);
            syncFolder(parentOf(file));
        } catch (IOException e) {
            throw failure("delete", file, e);
        }
    }

    private static <T> T parse(Path file, byte[] bytes, Class<T> type) {
        try {
            return Json.read(Text.decode(bytes), type);
        } catch (CosealException e) {
            throw e.in(file);
        }
    }

    private static void requireWithin(int limit, Path file, int length) {
        if (length > limit) {
            throw Problem.TOO_LARGE.because(file + " is over the limit of " + limit / 1024 + " KiB");
        }
    }

    private static Path parentOf(Path path) {
        return Optional.ofNullable(path.toAbsolutePath().getParent())
                .orElseThrow(() -> Problem.INVALID.because(path + " is not in any folder"));
    }

    /** Makes a new or renamed entry durable. Only POSIX systems let a folder be opened for that. */
    private static void syncFolder(Path folder) throws IOException {
        if (folder.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            try (FileChannel channel = FileChannel.open(folder)) {
                channel.force(true);
            }
        }
    }

    public static CosealException failure(String verb, Path file, IOException cause) {
        String reason = cause instanceof FileSystemException known ? known.getReason() : cause.getMessage();
        if (cause instanceof NoSuchFileException) {
            reason = "there is no such file or folder";
        } else if (cause instanceof AccessDeniedException) {
            reason = "permission denied";
        } else if (cause instanceof FileAlreadyExistsException) {
            reason = "a file is in the way";
        }
        return Problem.INTERNAL.because("cannot " + verb + " " + file + ": " + reason, cause);
    }
}
