/* The function lists, and the functions that a signing token has no use for. */
#include "buffer.h"

#include <string.h>

/* In the standard's order. */
// clang-format off
#define FUNCTIONS(OFFERED, UNSUPPORTED) \
    OFFERED(C_Initialize) OFFERED(C_Finalize) OFFERED(C_GetInfo) \
    OFFERED(C_GetFunctionList) OFFERED(C_GetSlotList) OFFERED(C_GetSlotInfo) \
    OFFERED(C_GetTokenInfo) OFFERED(C_GetMechanismList) OFFERED(C_GetMechanismInfo) \
    UNSUPPORTED(C_InitToken) UNSUPPORTED(C_InitPIN) UNSUPPORTED(C_SetPIN) \
    OFFERED(C_OpenSession) OFFERED(C_CloseSession) OFFERED(C_CloseAllSessions) \
    OFFERED(C_GetSessionInfo) UNSUPPORTED(C_GetOperationState) UNSUPPORTED(C_SetOperationState) \
    OFFERED(C_Login) OFFERED(C_Logout) OFFERED(C_CreateObject) \
    UNSUPPORTED(C_CopyObject) OFFERED(C_DestroyObject) UNSUPPORTED(C_GetObjectSize) \
    OFFERED(C_GetAttributeValue) OFFERED(C_SetAttributeValue) OFFERED(C_FindObjectsInit) \
    OFFERED(C_FindObjects) OFFERED(C_FindObjectsFinal) UNSUPPORTED(C_EncryptInit) \
    UNSUPPORTED(C_Encrypt) UNSUPPORTED(C_EncryptUpdate) UNSUPPORTED(C_EncryptFinal) \
    UNSUPPORTED(C_DecryptInit) UNSUPPORTED(C_Decrypt) UNSUPPORTED(C_DecryptUpdate) \
    UNSUPPORTED(C_DecryptFinal) UNSUPPORTED(C_DigestInit) UNSUPPORTED(C_Digest) \
    UNSUPPORTED(C_DigestUpdate) UNSUPPORTED(C_DigestKey) UNSUPPORTED(C_DigestFinal) \
    OFFERED(C_SignInit) OFFERED(C_Sign) OFFERED(C_SignUpdate) \
    OFFERED(C_SignFinal) UNSUPPORTED(C_SignRecoverInit) UNSUPPORTED(C_SignRecover) \
    OFFERED(C_VerifyInit) OFFERED(C_Verify) OFFERED(C_VerifyUpdate) \
    OFFERED(C_VerifyFinal) UNSUPPORTED(C_VerifyRecoverInit) UNSUPPORTED(C_VerifyRecover) \
    UNSUPPORTED(C_DigestEncryptUpdate) UNSUPPORTED(C_DecryptDigestUpdate) UNSUPPORTED(C_SignEncryptUpdate) \
    UNSUPPORTED(C_DecryptVerifyUpdate) UNSUPPORTED(C_GenerateKey) OFFERED(C_GenerateKeyPair) \
    UNSUPPORTED(C_WrapKey) UNSUPPORTED(C_UnwrapKey) UNSUPPORTED(C_DeriveKey) \
    UNSUPPORTED(C_SeedRandom) UNSUPPORTED(C_GenerateRandom) UNSUPPORTED(C_GetFunctionStatus) \
    UNSUPPORTED(C_CancelFunction) UNSUPPORTED(C_WaitForSlotEvent) OFFERED(C_GetInterfaceList) \
    OFFERED(C_GetInterface) UNSUPPORTED(C_LoginUser) UNSUPPORTED(C_SessionCancel) \
    UNSUPPORTED(C_MessageEncryptInit) UNSUPPORTED(C_EncryptMessage) UNSUPPORTED(C_EncryptMessageBegin) \
    UNSUPPORTED(C_EncryptMessageNext) UNSUPPORTED(C_MessageEncryptFinal) UNSUPPORTED(C_MessageDecryptInit) \
    UNSUPPORTED(C_DecryptMessage) UNSUPPORTED(C_DecryptMessageBegin) UNSUPPORTED(C_DecryptMessageNext) \
    UNSUPPORTED(C_MessageDecryptFinal) UNSUPPORTED(C_MessageSignInit) UNSUPPORTED(C_SignMessage) \
    UNSUPPORTED(C_SignMessageBegin) UNSUPPORTED(C_SignMessageNext) UNSUPPORTED(C_MessageSignFinal) \
    UNSUPPORTED(C_MessageVerifyInit) UNSUPPORTED(C_VerifyMessage) UNSUPPORTED(C_VerifyMessageBegin) \
    UNSUPPORTED(C_VerifyMessageNext) UNSUPPORTED(C_MessageVerifyFinal) UNSUPPORTED(C_EncapsulateKey) \
    UNSUPPORTED(C_DecapsulateKey) UNSUPPORTED(C_VerifySignatureInit) UNSUPPORTED(C_VerifySignature) \
    UNSUPPORTED(C_VerifySignatureUpdate) UNSUPPORTED(C_VerifySignatureFinal) UNSUPPORTED(C_GetSessionValidationFlags) \
    UNSUPPORTED(C_AsyncComplete) UNSUPPORTED(C_AsyncGetID) UNSUPPORTED(C_AsyncJoin) \
    UNSUPPORTED(C_WrapKeyAuthenticated) UNSUPPORTED(C_UnwrapKeyAuthenticated)
// clang-format on

/* Some callers bind every name. The caller clears the stack, so the arguments need not be declared. */
#define DEFINE(name)                                                                                                   \
    __attribute__((visibility("default"))) CK_RV name(void);                                                           \
    CK_RV name(void) { return CKR_FUNCTION_NOT_SUPPORTED; }
#define SKIP(name)
#define ENTRY(name) (CK_FUNCTION) name,

FUNCTIONS(SKIP, DEFINE)

static const CK_FUNCTION_LIST LIST_3_2 = {{3, 2}, {FUNCTIONS(ENTRY, ENTRY)}};
static const CK_FUNCTION_LIST LIST_3_0 = {{3, 0}, {FUNCTIONS(ENTRY, ENTRY)}};
static const CK_FUNCTION_LIST LIST_2_40 = {{2, 40}, {FUNCTIONS(ENTRY, ENTRY)}};

static const CK_INTERFACE INTERFACES[] = {
    {"PKCS 11", &LIST_3_2, 0}, {"PKCS 11", &LIST_3_0, 0}, {"PKCS 11", &LIST_2_40, 0}};
#define INTERFACE_COUNT (sizeof INTERFACES / sizeof *INTERFACES)

CK_RV C_GetFunctionList(const CK_FUNCTION_LIST **list) {
    if (!list) {
        return CKR_ARGUMENTS_BAD;
    }
    *list = &LIST_2_40;
    return CKR_OK;
}

CK_RV C_GetInterfaceList(CK_INTERFACE *list, CK_ULONG *count) {
    return copy_list(list, count, INTERFACES, INTERFACE_COUNT, sizeof *list);
}

CK_RV C_GetInterface(const CK_BYTE *name, const CK_VERSION *version, const CK_INTERFACE **found, CK_FLAGS flags) {
    for (size_t i = 0; found && i < INTERFACE_COUNT; i++) {
        const CK_INTERFACE *each = &INTERFACES[i];
        if ((!name || strcmp((const char *)name, each->pInterfaceName) == 0) &&
            (!version || memcmp(version, &each->pFunctionList->version, sizeof *version) == 0) &&
            (flags & each->flags) == flags) {
            *found = each;
            return CKR_OK;
        }
    }
    return CKR_ARGUMENTS_BAD;
}
