package io.coseal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;

/** Reads and writes whole files, with errors that name the file. */
public final class Documents {
    /** The version of every stored and wire format. A record carries it in a field named {@code version}. */
    public static final int VERSION = 1;

    private static final int LARGEST_DOCUMENT = 4 << 20;

    private Documents() {}

    public static <T> T read(Path file, Class<T> type) {
        byte[] bytes = readBytes(file, LARGEST_DOCUMENT);
        try {
            return Json.read(Text.decode(bytes), type);
        } catch (CosealException e) {
            throw e.in(file);
        }
    }

    public static byte[] readBytes(Path file, int limit) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(limit + 1);
            if (bytes.length > limit) {
                throw Problem.TOO_LARGE.because(file + " is over the limit of " + limit / 1024 + " KiB");
            }
            return bytes;
        } catch (IOException e) {
            throw failure("read", file, e);
        }
    }

    public static void write(Path file, Object document) {
        writeBytes(file, Json.pretty(document).getBytes(UTF_8));
    }

    /** Replaces the file in one step, durably, and for its owner's eyes only. */
    public static void writeBytes(Path file, byte[] bytes) {
        Path folder = requireNonNull(file.toAbsolutePath().getParent());
        try {
            Files.createDirectories(folder);
            Path temporary = Files.createTempFile(folder, ".", ".tmp");
            try {
                Files.write(temporary, bytes, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
                Files.move(temporary, file, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(temporary);
            }
            syncFolder(folder);
        } catch (IOException e) {
            throw failure("write", file, e);
        }
    }

    public static void delete(Path file) {
        try {
            Files.deleteIfExists(file);
            syncFolder(requireNonNull(file.toAbsolutePath().getParent()));
        } catch (IOException e) {
            throw failure("delete", file, e);
        }
    }

    /** Makes a new or renamed entry durable. Only POSIX systems let a folder be opened for that. */
    static void syncFolder(Path folder) throws IOException {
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
