package io.coseal.wire.x509;

import java.util.stream.Stream;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.TBSCertList;

/** A CRL's entries, which stay in the caller's array and are parsed one at a time. */
public final class CrlEntries {
    static final CrlEntries NONE = new CrlEntries(new byte[0], 0, 0);

    private static final int LARGEST_ENTRY = 4 << 10;

    private final byte[] bytes;
    private final int start;
    private final int end;

    private CrlEntries(byte[] bytes, int start, int end) {
        this.bytes = bytes;
        this.start = start;
        this.end = end;
    }

    /** Checks every entry. */
    static CrlEntries of(byte[] bytes, DerHeader list) {
        Der.require(list.contents() < list.end(), "a CRL with no entries must leave their list out");
        CrlEntries entries = new CrlEntries(bytes, list.contents(), list.end());
        entries.encoded().forEach(CrlEntries::check);
        return entries;
    }

    public Stream<TBSCertList.CRLEntry> stream() {
        return encoded().map(TBSCertList.CRLEntry::getInstance);
    }

    private Stream<byte[]> encoded() {
        return Stream.iterate(start, at -> at < end, at -> header(at).end())
                .map(at -> header(at).copy(bytes));
    }

    private DerHeader header(int at) {
        DerHeader header = DerHeader.strictlyAt(bytes, at, end);
        Der.require(header.size() <= LARGEST_ENTRY, "a CRL entry has over 4 KiB");
        return header;
    }

    private static void check(byte[] encoded) {
        // The comparison below shows that it is DER, so one pass will do.
        TBSCertList.CRLEntry entry = TBSCertList.CRLEntry.getInstance(Der.read(encoded));
        Extensions extensions = entry.getExtensions();
        Der.require(
                Extensions.getExtension(extensions, Extension.certificateIssuer) == null,
                "a CRL entry names another issuer, and an indirect CRL is not signed");
        ExtensionValidator.require(extensions);
        Der.requireOnly(encoded, entry.getUserCertificate(), TimeValidator.of(entry.getRevocationDate()), extensions);
    }
}
