#include "agent.h"

#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define PROTOCOL_VERSION 1
#define LARGEST_SETTINGS (1 << 16)

static struct sockaddr_un address;

/* PKCS#11 has no text for an error, so the two that the agent cannot log go to standard error. */
static void complain(const char *what, const char *where) {
    (void)fprintf(stderr, "coseal-pkcs11: %s %s\n", what, where);
}

static char *skip_spaces(char *text) { return text + strspn(text, " \t"); }

static bool take_socket(char *line) {
    static const char name[] = "socket";
    line = skip_spaces(line + strspn(line, "\xef\xbb\xbf\xfe\xff"));
    if (strncmp(line, name, strlen(name)) != 0) {
        return false;
    }
    char *separator = skip_spaces(line + strlen(name));
    if (*separator != '=') {
        return false;
    }
    const char *path = skip_spaces(separator + 1);
    size_t length = strlen(path);
    while (length > 0 && isspace((unsigned char)path[length - 1])) {
        length--;
    }
    if (length == 0 || length >= sizeof address.sun_path) {
        return false;
    }
    address = (struct sockaddr_un){.sun_family = AF_UNIX};
    memcpy(address.sun_path, path, length);
    return true;
}

CK_RV agent_locate(void) {
    const char *path = secure_getenv("COSEAL_PKCS11");
    FILE *file = path ? fopen(path, "re") : NULL;
    if (!file) {
        complain("set COSEAL_PKCS11 to the file from 'coseal pkcs11 export'. Cannot read", path ? path : "it");
        return CKR_GENERAL_ERROR;
    }
    buffer text = {0};
    for (int next = getc(file); next != EOF && text.length < LARGEST_SETTINGS && text.failure == CKR_OK;
         next = getc(file)) {
        /* ASCII that was saved as UTF-16 or UTF-32 is full of NULs. */
        buffer_append(&text, &(CK_BYTE){(CK_BYTE)next}, next != 0);
    }
    (void)fclose(file);
    buffer_append(&text, "", 1);
    bool found = false;
    char *rest = text.failure == CKR_OK ? (char *)text.bytes : NULL;
    while (rest) {
        found |= take_socket(strsep(&rest, "\r\n"));
    }
    buffer_free(&text);
    if (!found) {
        complain("there is no line socket=PATH, of at most 107 bytes, in", path);
    }
    return found ? CKR_OK : CKR_GENERAL_ERROR;
}

void agent_disconnect(atomic_int *connection) {
    int open = atomic_exchange(connection, -1);
    if (open >= 0) {
        (void)close(open);
    }
}

/* The agent never speaks first, so a socket with anything to read is one that it has closed. */
static bool connect_unless_open(atomic_int *connection) {
    struct pollfd idle = {.fd = *connection, .events = POLLIN};
    if (idle.fd >= 0 && poll(&idle, 1, 0) == 0) {
        return true;
    }
    agent_disconnect(connection);
    *connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (*connection < 0 || connect(*connection, (const struct sockaddr *)&address, sizeof address) != 0) {
        complain("start 'coseal pkcs11 agent', and let this user reach", address.sun_path);
        return false;
    }
    return true;
}

static bool send_all(int connection, const CK_BYTE *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        ssize_t count = send(connection, bytes + done, length - done, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR) {
            return false;
        }
        done += count < 0 ? 0 : (size_t)count;
    }
    return true;
}

static bool receive(int connection, buffer *into, size_t length) {
    CK_BYTE *bytes = buffer_extend(into, length);
    for (size_t done = 0; bytes && done < length;) {
        ssize_t count = recv(connection, bytes + done, length - done, 0);
        if (count == 0 || (count < 0 && errno != EINTR)) {
            return false;
        }
        done += count < 0 ? 0 : (size_t)count;
    }
    return bytes != NULL;
}

CK_RV agent_ask(atomic_int *connection, agent_call call, const buffer *pin, const buffer *arguments, buffer *reply) {
    buffer frame = {.failure = pin->failure != CKR_OK ? pin->failure : arguments->failure};
    buffer_put_number(&frame, 3 * sizeof(CK_ULONG) + pin->length + arguments->length);
    buffer_put_number(&frame, PROTOCOL_VERSION);
    buffer_put_number(&frame, call);
    buffer_put_bytes(&frame, pin->bytes, pin->length);
    buffer_append(&frame, arguments->bytes, arguments->length);
    CK_RV verdict = frame.failure;
    if (verdict == CKR_OK) {
        bool answered = connect_unless_open(connection) && send_all(*connection, frame.bytes, frame.length) &&
                        receive(*connection, reply, sizeof(CK_ULONG)) &&
                        receive(*connection, reply, buffer_get_number(reply));
        verdict = buffer_get_number(reply);
        if (!answered || reply->failure != CKR_OK) {
            agent_disconnect(connection);
            verdict = CKR_DEVICE_ERROR;
        }
    }
    buffer_free(&frame);
    return verdict;
}
