/* The types, numbers and functions of OASIS PKCS#11 3.2 that this module uses. */
#ifndef COSEAL_CRYPTOKI_H
#define COSEAL_CRYPTOKI_H

typedef unsigned char CK_BYTE, CK_BBOOL;
typedef unsigned long CK_ULONG, CK_RV, CK_FLAGS, CK_SLOT_ID, CK_SESSION_HANDLE, CK_OBJECT_HANDLE;
typedef void (*CK_FUNCTION)(void);

_Static_assert(sizeof(CK_ULONG) == 8, "the agent reads numbers and handles of 64 bits");

#define CKR_OK 0x0UL
#define CKR_HOST_MEMORY 0x2UL
#define CKR_SLOT_ID_INVALID 0x3UL
#define CKR_GENERAL_ERROR 0x5UL
#define CKR_ARGUMENTS_BAD 0x7UL
#define CKR_CANT_LOCK 0xaUL
#define CKR_ATTRIBUTE_SENSITIVE 0x11UL
#define CKR_ATTRIBUTE_TYPE_INVALID 0x12UL
#define CKR_DATA_LEN_RANGE 0x21UL
#define CKR_DEVICE_ERROR 0x30UL
#define CKR_FUNCTION_NOT_SUPPORTED 0x54UL
#define CKR_MECHANISM_INVALID 0x70UL
#define CKR_MECHANISM_PARAM_INVALID 0x71UL
#define CKR_OPERATION_ACTIVE 0x90UL
#define CKR_OPERATION_NOT_INITIALIZED 0x91UL
#define CKR_PIN_INCORRECT 0xa0UL
#define CKR_SESSION_COUNT 0xb1UL
#define CKR_SESSION_HANDLE_INVALID 0xb3UL
#define CKR_SESSION_PARALLEL_NOT_SUPPORTED 0xb4UL
#define CKR_SESSION_READ_ONLY 0xb5UL
#define CKR_SIGNATURE_INVALID 0xc0UL
#define CKR_USER_ALREADY_LOGGED_IN 0x100UL
#define CKR_USER_NOT_LOGGED_IN 0x101UL
#define CKR_USER_TYPE_INVALID 0x103UL
#define CKR_BUFFER_TOO_SMALL 0x150UL
#define CKR_CRYPTOKI_NOT_INITIALIZED 0x190UL
#define CKR_CRYPTOKI_ALREADY_INITIALIZED 0x191UL

#define CKF_TOKEN_PRESENT 0x1UL
#define CKF_HW_SLOT 0x4UL
#define CKF_LOGIN_REQUIRED 0x4UL
#define CKF_USER_PIN_INITIALIZED 0x8UL
#define CKF_TOKEN_INITIALIZED 0x400UL
#define CKF_RW_SESSION 0x2UL
#define CKF_SERIAL_SESSION 0x4UL
#define CKF_OS_LOCKING_OK 0x2UL
#define CKF_HW 0x1UL
#define CKF_SIGN 0x800UL
#define CKF_VERIFY 0x2000UL
#define CKF_GENERATE_KEY_PAIR 0x10000UL

#define CKS_RO_PUBLIC_SESSION 0UL
#define CKS_RO_USER_FUNCTIONS 1UL
#define CKS_RW_PUBLIC_SESSION 2UL
#define CKS_RW_USER_FUNCTIONS 3UL

#define CKU_USER 1UL
#define CKU_CONTEXT_SPECIFIC 2UL
#define CKM_ML_DSA_KEY_PAIR_GEN 0x1cUL
#define CKM_ML_DSA 0x1dUL
#define CKH_HEDGE_PREFERRED 0UL
#define CKH_DETERMINISTIC_REQUIRED 2UL
#define CK_UNAVAILABLE_INFORMATION (~0UL)

typedef struct {
    CK_BYTE major, minor;
} CK_VERSION;

typedef struct {
    CK_VERSION cryptokiVersion;
    CK_BYTE manufacturerID[32];
    CK_FLAGS flags;
    CK_BYTE libraryDescription[32];
    CK_VERSION libraryVersion;
} CK_INFO;

typedef struct {
    CK_BYTE slotDescription[64], manufacturerID[32];
    CK_FLAGS flags;
    CK_VERSION hardwareVersion, firmwareVersion;
} CK_SLOT_INFO;

typedef struct {
    CK_BYTE label[32], manufacturerID[32], model[16], serialNumber[16];
    CK_FLAGS flags;
    CK_ULONG ulMaxSessionCount, ulSessionCount, ulMaxRwSessionCount, ulRwSessionCount;
    CK_ULONG ulMaxPinLen, ulMinPinLen;
    CK_ULONG ulTotalPublicMemory, ulFreePublicMemory, ulTotalPrivateMemory, ulFreePrivateMemory;
    CK_VERSION hardwareVersion, firmwareVersion;
    CK_BYTE utcTime[16];
} CK_TOKEN_INFO;

typedef struct {
    CK_SLOT_ID slotID;
    CK_ULONG state;
    CK_FLAGS flags;
    CK_ULONG ulDeviceError;
} CK_SESSION_INFO;

typedef struct {
    CK_ULONG type;
    void *pValue;
    CK_ULONG ulValueLen;
} CK_ATTRIBUTE;

typedef struct {
    CK_ULONG mechanism;
    const void *pParameter;
    CK_ULONG ulParameterLen;
} CK_MECHANISM;

typedef struct {
    CK_ULONG ulMinKeySize, ulMaxKeySize;
    CK_FLAGS flags;
} CK_MECHANISM_INFO;

typedef struct {
    CK_ULONG hedgeVariant;
    const CK_BYTE *pContext;
    CK_ULONG ulContextLen;
} CK_SIGN_ADDITIONAL_CONTEXT;

typedef struct {
    CK_FUNCTION CreateMutex, DestroyMutex, LockMutex, UnlockMutex;
    CK_FLAGS flags;
    void *pReserved;
} CK_C_INITIALIZE_ARGS;

/* Each version's list begins with the one before, so the longest serves for all. */
typedef struct {
    CK_VERSION version;
    CK_FUNCTION functions[104];
} CK_FUNCTION_LIST;

typedef struct {
    const char *pInterfaceName;
    const CK_FUNCTION_LIST *pFunctionList;
    CK_FLAGS flags;
} CK_INTERFACE;

#pragma GCC visibility push(default)
CK_RV C_Initialize(void *arguments);
CK_RV C_Finalize(void *reserved);
CK_RV C_GetInfo(CK_INFO *info);
CK_RV C_GetFunctionList(const CK_FUNCTION_LIST **list);
CK_RV C_GetInterfaceList(CK_INTERFACE *list, CK_ULONG *count);
CK_RV C_GetInterface(const CK_BYTE *name, const CK_VERSION *version, const CK_INTERFACE **found, CK_FLAGS flags);
CK_RV C_GetSlotList(CK_BBOOL with_token, CK_SLOT_ID *slots, CK_ULONG *count);
CK_RV C_GetSlotInfo(CK_SLOT_ID slot, CK_SLOT_INFO *info);
CK_RV C_GetTokenInfo(CK_SLOT_ID slot, CK_TOKEN_INFO *info);
CK_RV C_GetMechanismList(CK_SLOT_ID slot, CK_ULONG *mechanisms, CK_ULONG *count);
CK_RV C_GetMechanismInfo(CK_SLOT_ID slot, CK_ULONG mechanism, CK_MECHANISM_INFO *info);
CK_RV C_OpenSession(CK_SLOT_ID slot, CK_FLAGS flags, void *application, CK_FUNCTION notify, CK_SESSION_HANDLE *handle);
CK_RV C_CloseSession(CK_SESSION_HANDLE handle);
CK_RV C_CloseAllSessions(CK_SLOT_ID slot);
CK_RV C_GetSessionInfo(CK_SESSION_HANDLE handle, CK_SESSION_INFO *info);
CK_RV C_Login(CK_SESSION_HANDLE handle, CK_ULONG user, const CK_BYTE *pin, CK_ULONG length);
CK_RV C_Logout(CK_SESSION_HANDLE handle);
CK_RV C_CreateObject(CK_SESSION_HANDLE handle, const CK_ATTRIBUTE *attributes, CK_ULONG count,
                     CK_OBJECT_HANDLE *object);
CK_RV C_DestroyObject(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE object);
CK_RV C_GetAttributeValue(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE object, CK_ATTRIBUTE *attributes, CK_ULONG count);
CK_RV C_SetAttributeValue(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE object, const CK_ATTRIBUTE *attributes,
                          CK_ULONG count);
CK_RV C_FindObjectsInit(CK_SESSION_HANDLE handle, const CK_ATTRIBUTE *attributes, CK_ULONG count);
CK_RV C_FindObjects(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE *objects, CK_ULONG most, CK_ULONG *count);
CK_RV C_FindObjectsFinal(CK_SESSION_HANDLE handle);
CK_RV C_GenerateKeyPair(CK_SESSION_HANDLE handle, const CK_MECHANISM *mechanism, const CK_ATTRIBUTE *public_attributes,
                        CK_ULONG public_count, const CK_ATTRIBUTE *private_attributes, CK_ULONG private_count,
                        CK_OBJECT_HANDLE *public_key, CK_OBJECT_HANDLE *private_key);
CK_RV C_SignInit(CK_SESSION_HANDLE handle, const CK_MECHANISM *mechanism, CK_OBJECT_HANDLE key);
CK_RV C_Sign(CK_SESSION_HANDLE handle, const CK_BYTE *data, CK_ULONG length, CK_BYTE *signature, CK_ULONG *room);
CK_RV C_SignUpdate(CK_SESSION_HANDLE handle, const CK_BYTE *data, CK_ULONG length);
CK_RV C_SignFinal(CK_SESSION_HANDLE handle, CK_BYTE *signature, CK_ULONG *room);
CK_RV C_VerifyInit(CK_SESSION_HANDLE handle, const CK_MECHANISM *mechanism, CK_OBJECT_HANDLE key);
CK_RV C_Verify(CK_SESSION_HANDLE handle, const CK_BYTE *data, CK_ULONG length, const CK_BYTE *signature,
               CK_ULONG signature_length);
CK_RV C_VerifyUpdate(CK_SESSION_HANDLE handle, const CK_BYTE *data, CK_ULONG length);
CK_RV C_VerifyFinal(CK_SESSION_HANDLE handle, const CK_BYTE *signature, CK_ULONG length);
#pragma GCC visibility pop

#endif
