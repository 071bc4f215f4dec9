/* This process's sessions and its login. No lock but a session's own is held while the agent is asked. */
#ifndef COSEAL_SESSION_H
#define COSEAL_SESSION_H

#include "agent.h"

#include <pthread.h>
#include <stdbool.h>

#define ONLY_SLOT 1UL
#define MOST_SESSIONS 256
#define LONGEST_PIN 1024UL

/* A signature that is being made or verified. */
typedef struct {
    bool active;
    CK_ULONG signature_length;
    /* The key, the hedge variant and the context, as the agent reads them. */
    buffer terms;
    buffer message;
} operation;

typedef struct {
    CK_SESSION_HANDLE handle;
    CK_FLAGS flags;
    /* The table and each thread that is in a call. Guarded by the table's lock. */
    unsigned holders;
    pthread_mutex_t lock;
    atomic_int connection;
    bool finding;
    buffer found;
    operation signing, verifying;
} session;

/* CKR_OK if C_Initialize has been called in this very process, and the slot is ours. */
CK_RV check_slot(CK_SLOT_ID slot);

/* On CKR_OK the session is this thread's alone, until session_leave. */
CK_RV session_enter(CK_SESSION_HANDLE handle, session **entered);

/* Passes the verdict through. */
CK_RV session_leave(session *entered, CK_RV verdict);

/* With the PIN of this process's login, if there is one. The caller frees the reply. */
CK_RV session_ask(session *entered, agent_call call, const buffer *arguments, buffer *reply);

void operation_end(operation *ended);

#endif
