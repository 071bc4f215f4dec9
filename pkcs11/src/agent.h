/* The connection to "coseal pkcs11 agent". docs/pkcs11.md gives the frames. */
#ifndef COSEAL_AGENT_H
#define COSEAL_AGENT_H

#include "buffer.h"

#include <stdatomic.h>

typedef enum {
    CALL_LOGIN = 1,
    CALL_FIND,
    CALL_READ,
    CALL_CREATE,
    CALL_CHANGE,
    CALL_DESTROY,
    CALL_GENERATE,
    CALL_BEGIN_SIGNING,
    CALL_SIGN,
    CALL_BEGIN_VERIFYING,
    CALL_VERIFY,
} agent_call;

/* Takes the socket's path from the file that $COSEAL_PKCS11 names. */
CK_RV agent_locate(void);

/*
 * Sends one call, connecting first if the socket is -1, and gives the agent's verdict. The caller frees the reply.
 * The socket is atomic since a child of a fork closes it without the session's lock.
 */
CK_RV agent_ask(atomic_int *connection, agent_call call, const buffer *pin, const buffer *arguments, buffer *reply);

void agent_disconnect(atomic_int *connection);

#endif
