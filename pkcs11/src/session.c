#include "session.h"

#include <stdlib.h>

/* Guards all that follows. */
static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static bool initialized;
static session *table[MOST_SESSIONS];
static CK_SESSION_HANDLE last_handle;
/* Empty unless logged in. It goes with each call, so a login outlasts a restart of the agent. */
static buffer login_pin;

static void lock_table(void) { (void)pthread_mutex_lock(&table_lock); }

static void unlock_table(void) { (void)pthread_mutex_unlock(&table_lock); }

static CK_RV unlock_with(CK_RV verdict) {
    unlock_table();
    return verdict;
}

void operation_end(operation *ended) {
    ended->active = false;
    buffer_free(&ended->terms);
    buffer_free(&ended->message);
}

static void release(session *held) {
    if (--held->holders == 0) {
        agent_disconnect(&held->connection);
        buffer_free(&held->found);
        operation_end(&held->signing);
        operation_end(&held->verifying);
        (void)pthread_mutex_destroy(&held->lock);
        free(held);
    }
}

/* Gives the place of a session, or with no handle a free one; else NULL. */
static session **place_of(CK_SESSION_HANDLE handle) {
    for (size_t i = 0; i < MOST_SESSIONS; i++) {
        if ((table[i] ? table[i]->handle : 0) == handle) {
            return &table[i];
        }
    }
    return NULL;
}

/* Closes one session, or with no handle all. The last one takes the login with it. */
static void close_sessions(CK_SESSION_HANDLE handle) {
    bool any_left = false;
    for (size_t i = 0; i < MOST_SESSIONS; i++) {
        if (table[i] && (handle == 0 || table[i]->handle == handle)) {
            release(table[i]);
            table[i] = NULL;
        }
        any_left |= table[i] != NULL;
    }
    if (!any_left) {
        buffer_free(&login_pin);
    }
}

/* A session that another thread was using may be half changed, so the child closes its socket and leaves its memory. */
static void start_afresh_in_child(void) {
    for (size_t i = 0; i < MOST_SESSIONS; i++) {
        if (table[i]) {
            agent_disconnect(&table[i]->connection);
        }
    }
    close_sessions(0);
    initialized = false;
    unlock_table();
}

/* The C library drops these handlers when the module is unloaded. */
__attribute__((constructor)) static void watch_forks(void) {
    (void)pthread_atfork(lock_table, unlock_table, start_afresh_in_child);
}

CK_RV C_Initialize(void *arguments) {
    const CK_C_INITIALIZE_ARGS *given = arguments;
    if (given && given->CreateMutex && !(given->flags & CKF_OS_LOCKING_OK)) {
        return CKR_CANT_LOCK;
    }
    lock_table();
    if (initialized) {
        return unlock_with(CKR_CRYPTOKI_ALREADY_INITIALIZED);
    }
    CK_RV verdict = agent_locate();
    initialized = verdict == CKR_OK;
    return unlock_with(verdict);
}

CK_RV C_Finalize(void *reserved) {
    if (reserved) {
        return CKR_ARGUMENTS_BAD;
    }
    lock_table();
    CK_RV verdict = initialized ? CKR_OK : CKR_CRYPTOKI_NOT_INITIALIZED;
    close_sessions(0);
    initialized = false;
    return unlock_with(verdict);
}

CK_RV check_slot(CK_SLOT_ID slot) {
    lock_table();
    return unlock_with(!initialized ? CKR_CRYPTOKI_NOT_INITIALIZED : slot == ONLY_SLOT ? CKR_OK : CKR_SLOT_ID_INVALID);
}

CK_RV C_OpenSession(CK_SLOT_ID slot, CK_FLAGS flags, void *application, CK_FUNCTION notify, CK_SESSION_HANDLE *handle) {
    (void)application;
    (void)notify;
    CK_RV verdict = handle ? check_slot(slot) : CKR_ARGUMENTS_BAD;
    if (verdict != CKR_OK) {
        return verdict;
    }
    if (!(flags & CKF_SERIAL_SESSION)) {
        return CKR_SESSION_PARALLEL_NOT_SUPPORTED;
    }
    lock_table();
    session **place = place_of(0);
    if (!place) {
        return unlock_with(CKR_SESSION_COUNT);
    }
    session *opened = malloc(sizeof *opened);
    if (!opened) {
        return unlock_with(CKR_HOST_MEMORY);
    }
    *opened = (session){.handle = ++last_handle, .flags = flags, .holders = 1, .connection = -1};
    (void)pthread_mutex_init(&opened->lock, NULL);
    *place = opened;
    *handle = opened->handle;
    return unlock_with(CKR_OK);
}

static CK_RV find(CK_SESSION_HANDLE handle, session **found) {
    session *const *place = handle == 0 ? NULL : place_of(handle);
    *found = place ? *place : NULL;
    return *found ? CKR_OK : initialized ? CKR_SESSION_HANDLE_INVALID : CKR_CRYPTOKI_NOT_INITIALIZED;
}

CK_RV C_CloseSession(CK_SESSION_HANDLE handle) {
    session *found;
    lock_table();
    CK_RV verdict = find(handle, &found);
    if (found) {
        close_sessions(handle);
    }
    return unlock_with(verdict);
}

CK_RV C_CloseAllSessions(CK_SLOT_ID slot) {
    CK_RV verdict = check_slot(slot);
    lock_table();
    if (verdict == CKR_OK) {
        close_sessions(0);
    }
    return unlock_with(verdict);
}

CK_RV C_GetSessionInfo(CK_SESSION_HANDLE handle, CK_SESSION_INFO *info) {
    if (!info) {
        return CKR_ARGUMENTS_BAD;
    }
    session *found;
    lock_table();
    CK_RV verdict = find(handle, &found);
    if (found) {
        bool user = login_pin.length > 0;
        CK_ULONG state = found->flags & CKF_RW_SESSION ? (user ? CKS_RW_USER_FUNCTIONS : CKS_RW_PUBLIC_SESSION)
                                                       : (user ? CKS_RO_USER_FUNCTIONS : CKS_RO_PUBLIC_SESSION);
        *info = (CK_SESSION_INFO){ONLY_SLOT, state, found->flags, 0};
    }
    return unlock_with(verdict);
}

CK_RV session_enter(CK_SESSION_HANDLE handle, session **entered) {
    lock_table();
    CK_RV verdict = find(handle, entered);
    if (!*entered) {
        return unlock_with(verdict);
    }
    (*entered)->holders++;
    unlock_table();
    (void)pthread_mutex_lock(&(*entered)->lock);
    return CKR_OK;
}

CK_RV session_leave(session *entered, CK_RV verdict) {
    (void)pthread_mutex_unlock(&entered->lock);
    lock_table();
    release(entered);
    return unlock_with(verdict);
}

CK_RV session_ask(session *entered, agent_call call, const buffer *arguments, buffer *reply) {
    buffer pin = {0};
    lock_table();
    buffer_append(&pin, login_pin.bytes, login_pin.length);
    unlock_table();
    CK_RV verdict = agent_ask(&entered->connection, call, &pin, arguments, reply);
    buffer_free(&pin);
    return verdict;
}

/* Takes the PIN over, unless there is a login already or the session has been closed meanwhile. */
static CK_RV keep_login(CK_SESSION_HANDLE handle, buffer *pin) {
    session *found;
    lock_table();
    CK_RV verdict = login_pin.length > 0 ? CKR_USER_ALREADY_LOGGED_IN : find(handle, &found);
    if (verdict == CKR_OK) {
        login_pin = *pin;
        *pin = (buffer){0};
    }
    return unlock_with(verdict);
}

CK_RV C_Login(CK_SESSION_HANDLE handle, CK_ULONG user, const CK_BYTE *pin, CK_ULONG length) {
    if (user != CKU_USER) {
        return user == CKU_CONTEXT_SPECIFIC ? CKR_OPERATION_NOT_INITIALIZED : CKR_USER_TYPE_INVALID;
    }
    session *entered;
    CK_RV verdict = session_enter(handle, &entered);
    if (verdict != CKR_OK) {
        return verdict;
    }
    buffer given = {0}, reply = {0};
    buffer_append(&given, pin, length);
    verdict = length == 0 || length > LONGEST_PIN
                  ? CKR_PIN_INCORRECT
                  : agent_ask(&entered->connection, CALL_LOGIN, &given, &(buffer){0}, &reply);
    if (verdict == CKR_OK) {
        verdict = keep_login(handle, &given);
    }
    buffer_free(&given);
    buffer_free(&reply);
    return session_leave(entered, verdict);
}

CK_RV C_Logout(CK_SESSION_HANDLE handle) {
    session *found;
    lock_table();
    CK_RV verdict = find(handle, &found);
    if (found) {
        verdict = login_pin.length > 0 ? CKR_OK : CKR_USER_NOT_LOGGED_IN;
        buffer_free(&login_pin);
    }
    return unlock_with(verdict);
}
