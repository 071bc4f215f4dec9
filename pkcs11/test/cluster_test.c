/* Against a running agent. Takes the PIN, and the label of an ML-DSA-44 key of purpose raw in fast mode. */
#include "../src/session.h"
#include "expect.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define CKA_CLASS 0x0UL
#define CKA_LABEL 0x3UL
#define CKA_VALUE 0x11UL
#define CKA_MODULUS 0x120UL
#define CKO_PUBLIC_KEY 2UL
#define CKO_PRIVATE_KEY 3UL
#define SIGNATURE_BYTES 2420
#define THREADS 8

static const CK_MECHANISM PLAIN = {CKM_ML_DSA, NULL, 0};
static const CK_BYTE MESSAGE[] = "one part, and another";
static char *pin, *label;

static CK_SESSION_HANDLE open_session(void) {
    CK_SESSION_HANDLE handle = 0;
    OK(C_OpenSession(ONLY_SLOT, CKF_SERIAL_SESSION, NULL, NULL, &handle));
    return handle;
}

static CK_RV log_in(CK_SESSION_HANDLE handle, const char *with) {
    return C_Login(handle, CKU_USER, (const CK_BYTE *)with, strlen(with));
}

/* Gives 0 if there is none. */
static CK_OBJECT_HANDLE key_of(CK_SESSION_HANDLE handle, CK_ULONG class) {
    CK_ATTRIBUTE wanted[] = {{CKA_CLASS, &class, sizeof class}, {CKA_LABEL, label, strlen(label)}};
    CK_OBJECT_HANDLE found[2] = {0};
    CK_ULONG count;
    OK(C_FindObjectsInit(handle, wanted, 2));
    OK(C_FindObjects(handle, found, 2, &count));
    OK(C_FindObjectsFinal(handle));
    EXPECT(count, found[0] != 0);
    return found[0];
}

static CK_RV verify(CK_SESSION_HANDLE handle, const CK_MECHANISM *mechanism, const CK_BYTE *signature) {
    OK(C_VerifyInit(handle, mechanism, key_of(handle, CKO_PUBLIC_KEY)));
    return C_Verify(handle, MESSAGE, sizeof MESSAGE, signature, SIGNATURE_BYTES);
}

static void *signs_in_parts(void *unused) {
    CK_SESSION_HANDLE handle = open_session();
    CK_BYTE signature[SIGNATURE_BYTES];
    CK_ULONG room = 0;
    OK(C_SignInit(handle, &PLAIN, key_of(handle, CKO_PRIVATE_KEY)));
    OK(C_SignUpdate(handle, MESSAGE, 9));
    OK(C_SignUpdate(handle, MESSAGE + 9, sizeof MESSAGE - 9));
    OK(C_SignFinal(handle, NULL, &room));
    OK(C_SignFinal(handle, signature, &room));
    OK(verify(handle, &PLAIN, signature));
    OK(C_CloseSession(handle));
    return unused;
}

static void a_length_query_keeps_the_operation_and_a_context_counts(CK_SESSION_HANDLE handle) {
    CK_SIGN_ADDITIONAL_CONTEXT options = {CKH_HEDGE_PREFERRED, (const CK_BYTE *)"context", 7};
    CK_MECHANISM with_context = {CKM_ML_DSA, &options, sizeof options};
    CK_OBJECT_HANDLE key = key_of(handle, CKO_PRIVATE_KEY);
    CK_BYTE signature[SIGNATURE_BYTES];
    CK_ULONG room = 1;
    OK(C_SignInit(handle, &with_context, key));
    EXPECT(C_SignInit(handle, &PLAIN, key), CKR_OPERATION_ACTIVE);
    EXPECT(C_Sign(handle, MESSAGE, sizeof MESSAGE, signature, &room), CKR_BUFFER_TOO_SMALL);
    EXPECT(room, SIGNATURE_BYTES);
    OK(C_Sign(handle, MESSAGE, sizeof MESSAGE, signature, &room));
    EXPECT(C_SignFinal(handle, signature, &room), CKR_OPERATION_NOT_INITIALIZED);
    OK(verify(handle, &with_context, signature));
    EXPECT(verify(handle, &PLAIN, signature), CKR_SIGNATURE_INVALID);

    options.hedgeVariant = CKH_DETERMINISTIC_REQUIRED;
    EXPECT(C_SignInit(handle, &with_context, key), CKR_MECHANISM_PARAM_INVALID);
    with_context.ulParameterLen = 1;
    EXPECT(C_SignInit(handle, &with_context, key), CKR_MECHANISM_PARAM_INVALID);
    EXPECT(C_SignInit(handle, &(CK_MECHANISM){CKM_ML_DSA + 2, NULL, 0}, key), CKR_MECHANISM_INVALID);
    OK(C_SignInit(handle, &PLAIN, key));
    EXPECT(C_SignUpdate(handle, MESSAGE, LARGEST_MESSAGE + 1), CKR_DATA_LEN_RANGE);
}

static void each_attribute_gets_its_own_answer(CK_SESSION_HANDLE handle) {
    CK_BYTE text[64];
    CK_ATTRIBUTE asked[] = {
        {CKA_MODULUS, NULL, 0}, {CKA_CLASS, text, 1}, {CKA_VALUE, NULL, 0}, {CKA_LABEL, text, sizeof text}};
    EXPECT(C_GetAttributeValue(handle, key_of(handle, CKO_PRIVATE_KEY), asked, 4), CKR_ATTRIBUTE_SENSITIVE);
    for (int i = 0; i < 3; i++) {
        EXPECT(asked[i].ulValueLen, CK_UNAVAILABLE_INFORMATION);
    }
    EXPECT(asked[3].ulValueLen, strlen(label));
    EXPECT(memcmp(text, label, strlen(label)), 0);
    EXPECT(C_GetAttributeValue(handle, key_of(handle, CKO_PUBLIC_KEY), asked, 1), CKR_ATTRIBUTE_TYPE_INVALID);
}

static void a_child_starts_afresh_and_the_parent_goes_on(CK_SESSION_HANDLE inherited) {
    CK_OBJECT_HANDLE key = key_of(inherited, CKO_PRIVATE_KEY);
    pid_t child = fork();
    if (child == 0) {
        EXPECT(C_SignInit(inherited, &PLAIN, key), CKR_CRYPTOKI_NOT_INITIALIZED);
        OK(C_Initialize(NULL));
        CK_SESSION_HANDLE own = open_session();
        EXPECT(C_SignInit(own, &PLAIN, key), CKR_USER_NOT_LOGGED_IN);
        OK(log_in(own, pin));
        signs_in_parts(NULL);
        _exit(0);
    }
    signs_in_parts(NULL);
    int status = -1;
    EXPECT(waitpid(child, &status, 0), child);
    EXPECT(status, 0);
    EXPECT(key_of(inherited, CKO_PRIVATE_KEY), key);
}

int main(int count, char **arguments) {
    EXPECT(count, 3);
    pin = arguments[1];
    label = arguments[2];
    OK(C_Initialize(NULL));
    CK_SESSION_HANDLE handle = open_session();
    EXPECT(log_in(handle, "a wrong PIN, and a long one"), CKR_PIN_INCORRECT);
    OK(log_in(handle, pin));
    EXPECT(log_in(handle, pin), CKR_USER_ALREADY_LOGGED_IN);
    a_length_query_keeps_the_operation_and_a_context_counts(handle);
    each_attribute_gets_its_own_answer(handle);
    a_child_starts_afresh_and_the_parent_goes_on(handle);

    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        EXPECT(pthread_create(&threads[i], NULL, signs_in_parts, NULL), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        EXPECT(pthread_join(threads[i], NULL), 0);
    }

    CK_BYTE signature[SIGNATURE_BYTES];
    OK(C_SignInit(handle, &PLAIN, key_of(handle, CKO_PRIVATE_KEY)));
    OK(C_Logout(handle));
    EXPECT(C_SignFinal(handle, signature, &(CK_ULONG){sizeof signature}), CKR_USER_NOT_LOGGED_IN);
    EXPECT(key_of(handle, CKO_PRIVATE_KEY), 0);
    EXPECT(log_in(handle, "a wrong PIN, after the right one"), CKR_PIN_INCORRECT);
    OK(C_Finalize(NULL));
    return 0;
}
