package io.coseal.signer.pkcs11;

import io.coseal.wire.Bytes;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.json.FormatVersion;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What clients have stored: certificates, and the attributes that they chose for those and for keys. Thread-safe. */
final class ObjectStore {
    private static final int MOST_OBJECTS = 256;
    private static final int LARGEST_VALUE = 32 << 10;

    private record Attribute(long type, Bytes value) {}

    /** @param certificate empty for a key */
    private record Entry(long handle, Optional<Bytes> certificate, List<Attribute> chosen) {
        Template template() {
            return new Template(chosen.stream().collect(Collectors.toMap(Attribute::type, Attribute::value)));
        }
    }

    @FormatVersion(1)
    private record Stored(List<Entry> objects) {}

    private final Path file;
    private List<Entry> entries;
    private List<TokenObject> certificates;

    ObjectStore(Path file) {
        this.file = file;
        entries = Files.exists(file) ? DurableFiles.read(file, Stored.class).objects : List.of();
        certificates = certificatesIn(entries);
    }

    synchronized List<TokenObject> certificates() {
        return certificates;
    }

    synchronized TokenObject withChoices(TokenObject key) {
        return entries.stream()
                .filter(entry -> entry.handle == key.handle())
                .map(Entry::template)
                .findFirst()
                .map(key::with)
                .orElse(key);
    }

    synchronized void put(TokenObject object) {
        Optional<Bytes> certificate = object.attributes()
                .get(AttributeType.VALUE)
                .filter(any -> object.key().isEmpty());
        List<Attribute> chosen = object.changeableIn(object.attributes()).values().entrySet().stream()
                .map(each -> new Attribute(each.getKey(), each.getValue()))
                .toList();
        List<Entry> next = Stream.concat(without(object), Stream.of(new Entry(object.handle(), certificate, chosen)))
                .toList();
        if (next.size() > MOST_OBJECTS
                || Stream.concat(certificate.stream(), chosen.stream().map(Attribute::value))
                                .mapToInt(Bytes::length)
                                .sum()
                        > LARGEST_VALUE) {
            throw ReturnValue.DEVICE_MEMORY.because(
                    "the token stores " + MOST_OBJECTS + " objects of 32 KiB. Destroy some.");
        }
        save(next);
    }

    synchronized void remove(TokenObject object) {
        save(without(object).toList());
    }

    private Stream<Entry> without(TokenObject object) {
        return entries.stream().filter(entry -> entry.handle != object.handle());
    }

    private void save(List<Entry> next) {
        DurableFiles.write(file, new Stored(next));
        entries = next;
        certificates = certificatesIn(next);
    }

    private static List<TokenObject> certificatesIn(List<Entry> entries) {
        return entries.stream()
                .flatMap(entry ->
                        entry
                                .certificate
                                .map(der -> TokenObject.certificate(der).with(entry.template()))
                                .stream())
                .toList();
    }
}
