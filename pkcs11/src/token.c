/* What the module says of itself, its one slot and its token. None of it needs the agent. */
#include "session.h"

#include <string.h>

#define SHORTEST_PIN 16
#define PAD(field, text) pad(field, sizeof(field), text)

static const CK_VERSION RELEASE = {0, 1};

static void pad(CK_BYTE *field, size_t size, const char *text) {
    memset(field, ' ', size);
    memcpy(field, text, strnlen(text, size));
}

CK_RV C_GetInfo(CK_INFO *info) {
    if (!info) {
        return CKR_ARGUMENTS_BAD;
    }
    *info = (CK_INFO){.cryptokiVersion = {3, 2}, .libraryVersion = RELEASE};
    PAD(info->manufacturerID, "Coseal");
    PAD(info->libraryDescription, "Threshold ML-DSA");
    return check_slot(ONLY_SLOT);
}

CK_RV C_GetSlotList(CK_BBOOL with_token, CK_SLOT_ID *slots, CK_ULONG *count) {
    (void)with_token;
    CK_RV verdict = check_slot(ONLY_SLOT);
    return verdict != CKR_OK ? verdict : copy_list(slots, count, &(CK_SLOT_ID){ONLY_SLOT}, 1, sizeof *slots);
}

CK_RV C_GetSlotInfo(CK_SLOT_ID slot, CK_SLOT_INFO *info) {
    if (!info) {
        return CKR_ARGUMENTS_BAD;
    }
    *info = (CK_SLOT_INFO){.flags = CKF_TOKEN_PRESENT | CKF_HW_SLOT, .firmwareVersion = RELEASE};
    PAD(info->slotDescription, "A Coseal cluster");
    PAD(info->manufacturerID, "Coseal");
    return check_slot(slot);
}

CK_RV C_GetTokenInfo(CK_SLOT_ID slot, CK_TOKEN_INFO *info) {
    if (!info) {
        return CKR_ARGUMENTS_BAD;
    }
    *info = (CK_TOKEN_INFO){
        .flags = CKF_LOGIN_REQUIRED | CKF_USER_PIN_INITIALIZED | CKF_TOKEN_INITIALIZED,
        .ulMaxSessionCount = MOST_SESSIONS,
        .ulSessionCount = CK_UNAVAILABLE_INFORMATION,
        .ulMaxRwSessionCount = MOST_SESSIONS,
        .ulRwSessionCount = CK_UNAVAILABLE_INFORMATION,
        .ulMaxPinLen = LONGEST_PIN,
        .ulMinPinLen = SHORTEST_PIN,
        .ulTotalPublicMemory = CK_UNAVAILABLE_INFORMATION,
        .ulFreePublicMemory = CK_UNAVAILABLE_INFORMATION,
        .ulTotalPrivateMemory = CK_UNAVAILABLE_INFORMATION,
        .ulFreePrivateMemory = CK_UNAVAILABLE_INFORMATION,
        .firmwareVersion = RELEASE,
    };
    PAD(info->label, "Coseal");
    PAD(info->manufacturerID, "Coseal");
    PAD(info->model, "cluster");
    PAD(info->serialNumber, "1");
    PAD(info->utcTime, "");
    return check_slot(slot);
}

/* No pre-hash and no external mu, as either would hide the certificate from the nodes' policy. */
CK_RV C_GetMechanismList(CK_SLOT_ID slot, CK_ULONG *mechanisms, CK_ULONG *count) {
    static const CK_ULONG offered[] = {CKM_ML_DSA_KEY_PAIR_GEN, CKM_ML_DSA};
    CK_RV verdict = check_slot(slot);
    return verdict != CKR_OK ? verdict : copy_list(mechanisms, count, offered, 2, sizeof *mechanisms);
}

CK_RV C_GetMechanismInfo(CK_SLOT_ID slot, CK_ULONG mechanism, CK_MECHANISM_INFO *info) {
    if (!info) {
        return CKR_ARGUMENTS_BAD;
    }
    if (mechanism != CKM_ML_DSA && mechanism != CKM_ML_DSA_KEY_PAIR_GEN) {
        return CKR_MECHANISM_INVALID;
    }
    /* The sizes are those of the public keys of ML-DSA-44 and ML-DSA-87, in bytes. */
    *info = (CK_MECHANISM_INFO){1312, 2592,
                                CKF_HW | (mechanism == CKM_ML_DSA ? CKF_SIGN | CKF_VERIFY : CKF_GENERATE_KEY_PAIR)};
    return check_slot(slot);
}
