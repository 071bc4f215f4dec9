/* Finding, reading and making objects. The agent knows what they are. */
#include "session.h"

/* Gives each of the reply's handles to the caller. Frees the arguments. */
static CK_RV change(CK_SESSION_HANDLE handle, agent_call call, buffer *arguments, CK_OBJECT_HANDLE *const *made,
                    size_t count) {
    session *entered;
    CK_RV verdict = session_enter(handle, &entered);
    if (verdict == CKR_OK) {
        buffer reply = {0};
        verdict =
            entered->flags & CKF_RW_SESSION ? session_ask(entered, call, arguments, &reply) : CKR_SESSION_READ_ONLY;
        for (size_t i = 0; i < count && verdict == CKR_OK; i++) {
            *made[i] = buffer_get_number(&reply);
            verdict = reply.failure;
        }
        buffer_free(&reply);
        verdict = session_leave(entered, verdict);
    }
    buffer_free(arguments);
    return verdict;
}

CK_RV C_CreateObject(CK_SESSION_HANDLE handle, const CK_ATTRIBUTE *attributes, CK_ULONG count,
                     CK_OBJECT_HANDLE *object) {
    if (!object) {
        return CKR_ARGUMENTS_BAD;
    }
    buffer arguments = {0};
    buffer_put_attributes(&arguments, attributes, count);
    return change(handle, CALL_CREATE, &arguments, &object, 1);
}

CK_RV C_SetAttributeValue(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE object, const CK_ATTRIBUTE *attributes,
                          CK_ULONG count) {
    buffer arguments = {0};
    buffer_put_number(&arguments, object);
    buffer_put_attributes(&arguments, attributes, count);
    return change(handle, CALL_CHANGE, &arguments, NULL, 0);
}

CK_RV C_DestroyObject(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE object) {
    buffer arguments = {0};
    buffer_put_number(&arguments, object);
    return change(handle, CALL_DESTROY, &arguments, NULL, 0);
}

CK_RV C_GenerateKeyPair(CK_SESSION_HANDLE handle, const CK_MECHANISM *mechanism, const CK_ATTRIBUTE *public_attributes,
                        CK_ULONG public_count, const CK_ATTRIBUTE *private_attributes, CK_ULONG private_count,
                        CK_OBJECT_HANDLE *public_key, CK_OBJECT_HANDLE *private_key) {
    if (!mechanism || !public_key || !private_key) {
        return CKR_ARGUMENTS_BAD;
    }
    if (mechanism->mechanism != CKM_ML_DSA_KEY_PAIR_GEN) {
        return CKR_MECHANISM_INVALID;
    }
    buffer arguments = {0};
    buffer_put_attributes(&arguments, public_attributes, public_count);
    buffer_put_attributes(&arguments, private_attributes, private_count);
    return change(handle, CALL_GENERATE, &arguments, (CK_OBJECT_HANDLE *const[]){public_key, private_key}, 2);
}

/* Each attribute is answered, whatever became of those before it. */
static CK_RV fill(CK_ATTRIBUTE *attributes, CK_ULONG count, buffer *reply) {
    CK_RV verdict = CKR_OK;
    for (CK_ULONG i = 0; i < count; i++) {
        CK_RV own = buffer_get_number(reply);
        CK_ULONG length;
        const CK_BYTE *value = buffer_get_bytes(reply, &length);
        if (own == CKR_OK) {
            own = copy_list(attributes[i].pValue, &attributes[i].ulValueLen, value, length, 1);
        }
        if (own != CKR_OK) {
            attributes[i].ulValueLen = CK_UNAVAILABLE_INFORMATION;
            verdict = own;
        }
    }
    return reply->failure != CKR_OK ? reply->failure : verdict;
}

CK_RV C_GetAttributeValue(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE object, CK_ATTRIBUTE *attributes, CK_ULONG count) {
    if (!attributes) {
        return CKR_ARGUMENTS_BAD;
    }
    session *entered;
    CK_RV verdict = session_enter(handle, &entered);
    if (verdict != CKR_OK) {
        return verdict;
    }
    buffer arguments = {0}, reply = {0};
    buffer_put_number(&arguments, object);
    buffer_put_number(&arguments, count);
    for (CK_ULONG i = 0; i < count; i++) {
        buffer_put_number(&arguments, attributes[i].type);
    }
    verdict = session_ask(entered, CALL_READ, &arguments, &reply);
    if (verdict == CKR_OK) {
        verdict = fill(attributes, count, &reply);
    }
    buffer_free(&arguments);
    buffer_free(&reply);
    return session_leave(entered, verdict);
}

CK_RV C_FindObjectsInit(CK_SESSION_HANDLE handle, const CK_ATTRIBUTE *attributes, CK_ULONG count) {
    session *entered;
    CK_RV verdict = session_enter(handle, &entered);
    if (verdict != CKR_OK) {
        return verdict;
    }
    if (entered->finding) {
        return session_leave(entered, CKR_OPERATION_ACTIVE);
    }
    buffer arguments = {0};
    buffer_put_attributes(&arguments, attributes, count);
    buffer_free(&entered->found);
    verdict = session_ask(entered, CALL_FIND, &arguments, &entered->found);
    entered->finding = verdict == CKR_OK;
    buffer_free(&arguments);
    return session_leave(entered, verdict);
}

CK_RV C_FindObjects(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE *objects, CK_ULONG most, CK_ULONG *count) {
    if (!objects || !count) {
        return CKR_ARGUMENTS_BAD;
    }
    session *entered;
    CK_RV verdict = session_enter(handle, &entered);
    if (verdict != CKR_OK) {
        return verdict;
    }
    buffer *found = &entered->found;
    for (*count = 0; entered->finding && *count < most && found->length - found->position >= sizeof *objects;) {
        objects[(*count)++] = buffer_get_number(found);
    }
    return session_leave(entered, entered->finding ? CKR_OK : CKR_OPERATION_NOT_INITIALIZED);
}

CK_RV C_FindObjectsFinal(CK_SESSION_HANDLE handle) {
    session *entered;
    CK_RV verdict = session_enter(handle, &entered);
    if (verdict != CKR_OK) {
        return verdict;
    }
    verdict = entered->finding ? CKR_OK : CKR_OPERATION_NOT_INITIALIZED;
    entered->finding = false;
    return session_leave(entered, verdict);
}
