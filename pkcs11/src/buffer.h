/* Bytes on their way to or from the agent. A failure sticks, so callers check once, at the end. */
#ifndef COSEAL_BUFFER_H
#define COSEAL_BUFFER_H

#include "cryptoki.h"

#include <stddef.h>

/* The nodes sign no longer message. A frame has room for one, and for what goes with it. */
#define LARGEST_MESSAGE (16UL << 20)
#define LARGEST_FRAME (LARGEST_MESSAGE + (1UL << 20))

typedef struct {
    CK_BYTE *bytes;
    size_t length, capacity, position;
    CK_RV failure;
} buffer;

/* Gives room for that many more bytes, or NULL. */
CK_BYTE *buffer_extend(buffer *to, size_t length);
void buffer_append(buffer *to, const void *bytes, size_t length);
void buffer_put_number(buffer *to, CK_ULONG number);
void buffer_put_bytes(buffer *to, const void *bytes, CK_ULONG length);
void buffer_put_attributes(buffer *to, const CK_ATTRIBUTE *attributes, CK_ULONG count);

CK_ULONG buffer_get_number(buffer *from);
/* Points into the buffer. */
const CK_BYTE *buffer_get_bytes(buffer *from, CK_ULONG *length);

/* Wipes it, since it may hold a PIN, and leaves it empty. */
void buffer_free(buffer *used);

/* PKCS#11 section 5.2: with no array, or too short a one, only the count is given. */
CK_RV copy_list(void *to, CK_ULONG *room, const void *from, CK_ULONG count, size_t item_size);

#endif
