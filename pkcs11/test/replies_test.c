/* Against a stand-in for the agent, whose replies are cut short, too long or random. Takes the socket's path. */
#include "../src/session.h"
#include "expect.h"

#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define ROUNDS 2000

static int listener;

/* Mostly small numbers, which pass for verdicts and lengths. */
static CK_ULONG any_number(unsigned *seed) {
    static const CK_ULONG choices[] = {0, 0, 0, 0, 0, 1, 8, 8, 16, 24, LARGEST_FRAME, ~0UL, ~0UL - 7};
    return choices[(size_t)rand_r(seed) % (sizeof choices / sizeof *choices)];
}

static void *answer_at_random(void *unused) {
    unsigned seed = 1;
    for (int peer; (peer = accept(listener, NULL, NULL)) >= 0; (void)close(peer)) {
        CK_ULONG frame[64];
        (void)recv(peer, frame, sizeof frame, 0);
        size_t words = 1 + (size_t)rand_r(&seed) % 7;
        for (size_t i = 0; i < words; i++) {
            frame[i] = any_number(&seed);
        }
        if (rand_r(&seed) % 8 != 0) {
            frame[0] = (words - 1) * sizeof *frame;
        }
        (void)send(peer, frame, words * sizeof *frame, MSG_NOSIGNAL);
    }
    return unused;
}

/* Gives whether a signature came of it. */
static bool use_every_reply(void) {
    CK_SESSION_HANDLE handle = 0;
    CK_BYTE value[8];
    CK_ULONG room = sizeof value;
    CK_OBJECT_HANDLE objects[2];
    CK_ATTRIBUTE attribute = {0, value, sizeof value};
    OK(C_OpenSession(ONLY_SLOT, CKF_SERIAL_SESSION | CKF_RW_SESSION, NULL, NULL, &handle));
    (void)C_CreateObject(handle, &attribute, 1, objects);
    if (C_GetAttributeValue(handle, 1, &attribute, 1) == CKR_OK) {
        EXPECT(attribute.ulValueLen <= sizeof value, true);
    }
    if (C_FindObjectsInit(handle, NULL, 0) == CKR_OK) {
        CK_ULONG found;
        OK(C_FindObjects(handle, objects, 2, &found));
    }
    bool signs = C_SignInit(handle, &(CK_MECHANISM){CKM_ML_DSA, NULL, 0}, 1) == CKR_OK &&
                 C_Sign(handle, value, 0, value, &room) == CKR_OK;
    OK(C_CloseSession(handle));
    return signs;
}

static void sessions_are_limited_and_outlast_a_missing_agent(void) {
    CK_SESSION_HANDLE handle = 0;
    for (int i = 0; i < MOST_SESSIONS; i++) {
        OK(C_OpenSession(ONLY_SLOT, CKF_SERIAL_SESSION, NULL, NULL, &handle));
    }
    EXPECT(C_OpenSession(ONLY_SLOT, CKF_SERIAL_SESSION, NULL, NULL, &handle), CKR_SESSION_COUNT);
    EXPECT(C_FindObjectsInit(handle, NULL, 0), CKR_DEVICE_ERROR);
    EXPECT(C_FindObjectsInit(handle, NULL, 1), CKR_ARGUMENTS_BAD);
    EXPECT(C_DestroyObject(handle, 1), CKR_SESSION_READ_ONLY);
    OK(C_CloseAllSessions(ONLY_SLOT));
    EXPECT(C_CloseSession(handle), CKR_SESSION_HANDLE_INVALID);
}

int main(int count, char **arguments) {
    EXPECT(count, 2);
    OK(C_Initialize(NULL));
    sessions_are_limited_and_outlast_a_missing_agent();

    struct sockaddr_un address = {.sun_family = AF_UNIX};
    (void)snprintf(address.sun_path, sizeof address.sun_path, "%s", arguments[1]);
    listener = socket(AF_UNIX, SOCK_STREAM, 0);
    EXPECT(bind(listener, (const struct sockaddr *)&address, sizeof address), 0);
    EXPECT(listen(listener, 8), 0);
    pthread_t agent;
    EXPECT(pthread_create(&agent, NULL, answer_at_random, NULL), 0);
    int signatures = 0;
    for (int round = 0; round < ROUNDS; round++) {
        signatures += use_every_reply();
    }
    EXPECT(signatures > 0 && signatures < ROUNDS, true);
    EXPECT(shutdown(listener, SHUT_RDWR), 0);
    EXPECT(pthread_join(agent, NULL), 0);
    OK(C_Finalize(NULL));
    return 0;
}
