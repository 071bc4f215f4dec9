package io.coseal.wire.x509;

import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.asn1.BERTags;
import org.bouncycastle.asn1.x509.TBSCertList;

/** Reads the signed part of a CRL in pieces, since a long one would not fit in a node's memory as objects. */
final class CrlParser {
    private static final int MOST_FIELDS = 7;
    private static final int EXTENSIONS = BERTags.CONTEXT_SPECIFIC | BERTags.CONSTRUCTED;

    private CrlParser() {}

    static ToBeSigned.Crl read(byte[] bytes, DerHeader whole) {
        List<DerHeader> fields = new ArrayList<>();
        for (int at = whole.contents();
                at < whole.end();
                at = fields.get(fields.size() - 1).end()) {
            Der.require(fields.size() < MOST_FIELDS, "a CRL has stray fields");
            fields.add(DerHeader.strictlyAt(bytes, at, whole.end()));
        }
        CrlEntries entries = CrlEntries.NONE;
        // The list comes after a time, and only extensions follow it. Anywhere else, the head's check refuses it.
        int place = fields.size() - (fields.get(fields.size() - 1).tag() == EXTENSIONS ? 2 : 1);
        if (place > 0 && fields.get(place).tag() == DerHeader.SEQUENCE && isTime(fields.get(place - 1))) {
            entries = CrlEntries.of(bytes, fields.remove(place));
        }
        Der.require(
                Integer.BYTES + 1 + fields.stream().mapToInt(DerHeader::size).sum() <= ToBeSigned.LARGEST_CERTIFICATE,
                "a CRL has over 256 KiB besides its entries");
        byte[][] copies = fields.stream().map(field -> field.copy(bytes)).toArray(byte[][]::new);
        return new ToBeSigned.Crl(head(Der.sequence(copies)), entries);
    }

    private static TBSCertList head(byte[] bytes) {
        TBSCertList head = TBSCertList.getInstance(Der.parse(bytes));
        ExtensionValidator.require(head.getExtensions());
        Der.requireOnly(
                bytes,
                head.getVersion(),
                head.getSignature(),
                NameValidator.of(head.getIssuer()),
                TimeValidator.of(head.getThisUpdate()),
                head.getNextUpdate() == null ? null : TimeValidator.of(head.getNextUpdate()),
                Der.explicit(0, head.getExtensions()));
        return head;
    }

    private static boolean isTime(DerHeader field) {
        return field.tag() == BERTags.UTC_TIME || field.tag() == BERTags.GENERALIZED_TIME;
    }
}
