#include "buffer.h"

#include <stdlib.h>
#include <string.h>

static void fail(buffer *which, CK_RV why) {
    if (which->failure == CKR_OK) {
        which->failure = why;
    }
}

CK_BYTE *buffer_extend(buffer *to, size_t length) {
    if (length > LARGEST_FRAME - to->length) {
        fail(to, CKR_DATA_LEN_RANGE);
    }
    if (to->failure != CKR_OK) {
        return NULL;
    }
    if (!to->bytes || length > to->capacity - to->length) {
        /* Not realloc, which would leave an unwiped copy behind. */
        size_t capacity = 2 * to->length + length + 256;
        buffer larger = {malloc(capacity), to->length, capacity, to->position, CKR_OK};
        if (!larger.bytes) {
            fail(to, CKR_HOST_MEMORY);
            return NULL;
        }
        if (to->bytes) {
            memcpy(larger.bytes, to->bytes, to->length);
        }
        buffer_free(to);
        *to = larger;
    }
    to->length += length;
    return to->bytes + to->length - length;
}

void buffer_append(buffer *to, const void *bytes, size_t length) {
    if (!bytes) {
        fail(to, length == 0 ? CKR_OK : CKR_ARGUMENTS_BAD);
        return;
    }
    CK_BYTE *room = buffer_extend(to, length);
    if (room) {
        memcpy(room, bytes, length);
    }
}

void buffer_put_number(buffer *to, CK_ULONG number) { buffer_append(to, &number, sizeof number); }

void buffer_put_bytes(buffer *to, const void *bytes, CK_ULONG length) {
    buffer_put_number(to, length);
    buffer_append(to, bytes, length);
}

void buffer_put_attributes(buffer *to, const CK_ATTRIBUTE *attributes, CK_ULONG count) {
    if (!attributes) {
        fail(to, count == 0 ? CKR_OK : CKR_ARGUMENTS_BAD);
        count = 0;
    }
    buffer_put_number(to, count);
    for (CK_ULONG i = 0; i < count && to->failure == CKR_OK; i++) {
        buffer_put_number(to, attributes[i].type);
        buffer_put_bytes(to, attributes[i].pValue, attributes[i].ulValueLen);
    }
}

static const CK_BYTE *take(buffer *from, size_t length) {
    if (length > from->length - from->position) {
        fail(from, CKR_DEVICE_ERROR);
    }
    if (from->failure != CKR_OK || !from->bytes) {
        return NULL;
    }
    from->position += length;
    return from->bytes + from->position - length;
}

CK_ULONG buffer_get_number(buffer *from) {
    CK_ULONG number = 0;
    const CK_BYTE *bytes = take(from, sizeof number);
    if (bytes) {
        memcpy(&number, bytes, sizeof number);
    }
    return number;
}

const CK_BYTE *buffer_get_bytes(buffer *from, CK_ULONG *length) {
    CK_ULONG stated = buffer_get_number(from);
    const CK_BYTE *bytes = take(from, stated);
    *length = bytes ? stated : 0;
    return bytes;
}

void buffer_free(buffer *used) {
    if (used->bytes) {
        explicit_bzero(used->bytes, used->length);
    }
    free(used->bytes);
    *used = (buffer){0};
}

CK_RV copy_list(void *to, CK_ULONG *room, const void *from, CK_ULONG count, size_t item_size) {
    if (!room) {
        return CKR_ARGUMENTS_BAD;
    }
    CK_ULONG given = *room;
    *room = count;
    if (to && given < count) {
        return CKR_BUFFER_TOO_SMALL;
    }
    if (to && from) {
        memcpy(to, from, count * item_size);
    }
    return CKR_OK;
}
