/* Signing and verifying. Parts are gathered here, since the nodes' policy judges the whole message. */
#include "session.h"

#include <string.h>

typedef enum { SIGNING, VERIFYING } purpose;

static operation *operation_of(session *entered, purpose which) {
    return which == SIGNING ? &entered->signing : &entered->verifying;
}

/* A context, or a demand for determinism, goes to the agent, which honours it or refuses. */
static CK_RV put_terms(buffer *terms, const CK_MECHANISM *mechanism, CK_OBJECT_HANDLE key) {
    CK_SIGN_ADDITIONAL_CONTEXT options = {CKH_HEDGE_PREFERRED, NULL, 0};
    if (mechanism->mechanism != CKM_ML_DSA) {
        return CKR_MECHANISM_INVALID;
    }
    if (mechanism->pParameter && mechanism->ulParameterLen == sizeof options) {
        memcpy(&options, mechanism->pParameter, sizeof options);
    } else if (mechanism->ulParameterLen != 0) {
        return CKR_MECHANISM_PARAM_INVALID;
    }
    buffer_put_number(terms, key);
    buffer_put_number(terms, options.hedgeVariant);
    buffer_put_bytes(terms, options.pContext, options.ulContextLen);
    return terms->failure == CKR_OK ? CKR_OK : CKR_MECHANISM_PARAM_INVALID;
}

static CK_RV begin(CK_SESSION_HANDLE handle, purpose which, const CK_MECHANISM *mechanism, CK_OBJECT_HANDLE key) {
    session *entered;
    CK_RV verdict = session_enter(handle, &entered);
    if (verdict != CKR_OK) {
        return verdict;
    }
    operation *work = operation_of(entered, which);
    if (mechanism && work->active) {
        return session_leave(entered, CKR_OPERATION_ACTIVE);
    }
    operation_end(work);
    /* With no mechanism, the call only cancels. */
    if (mechanism) {
        buffer reply = {0};
        verdict = put_terms(&work->terms, mechanism, key);
        if (verdict == CKR_OK) {
            verdict = session_ask(entered, which == SIGNING ? CALL_BEGIN_SIGNING : CALL_BEGIN_VERIFYING, &work->terms,
                                  &reply);
        }
        work->signature_length = buffer_get_number(&reply);
        verdict = verdict != CKR_OK ? verdict : reply.failure;
        work->active = verdict == CKR_OK;
        buffer_free(&reply);
    }
    return session_leave(entered, verdict);
}

static CK_RV enter_active(CK_SESSION_HANDLE handle, purpose which, session **entered) {
    CK_RV verdict = session_enter(handle, entered);
    return verdict != CKR_OK || operation_of(*entered, which)->active
               ? verdict
               : session_leave(*entered, CKR_OPERATION_NOT_INITIALIZED);
}

static CK_RV add_part(operation *work, const CK_BYTE *data, CK_ULONG length) {
    if (length > LARGEST_MESSAGE - work->message.length) {
        return CKR_DATA_LEN_RANGE;
    }
    buffer_append(&work->message, data, length);
    return work->message.failure;
}

static CK_RV update(CK_SESSION_HANDLE handle, purpose which, const CK_BYTE *data, CK_ULONG length) {
    session *entered;
    CK_RV verdict = enter_active(handle, which, &entered);
    if (verdict != CKR_OK) {
        return verdict;
    }
    verdict = add_part(operation_of(entered, which), data, length);
    if (verdict != CKR_OK) {
        operation_end(operation_of(entered, which));
    }
    return session_leave(entered, verdict);
}

CK_RV C_SignInit(CK_SESSION_HANDLE handle, const CK_MECHANISM *mechanism, CK_OBJECT_HANDLE key) {
    return begin(handle, SIGNING, mechanism, key);
}

CK_RV C_SignUpdate(CK_SESSION_HANDLE handle, const CK_BYTE *data, CK_ULONG length) {
    return update(handle, SIGNING, data, length);
}

CK_RV C_SignFinal(CK_SESSION_HANDLE handle, CK_BYTE *signature, CK_ULONG *room) {
    return C_Sign(handle, NULL, 0, signature, room);
}

CK_RV C_Sign(CK_SESSION_HANDLE handle, const CK_BYTE *data, CK_ULONG length, CK_BYTE *signature, CK_ULONG *room) {
    session *entered;
    CK_RV verdict = enter_active(handle, SIGNING, &entered);
    if (verdict != CKR_OK) {
        return verdict;
    }
    operation *work = &entered->signing;
    /* A question about the length is answered here and leaves the operation as it is, or all would be signed twice. */
    if (room && (!signature || *room < work->signature_length)) {
        return session_leave(entered, copy_list(signature, room, NULL, work->signature_length, 1));
    }
    buffer reply = {0};
    verdict = room ? add_part(work, data, length) : CKR_ARGUMENTS_BAD;
    if (verdict == CKR_OK) {
        buffer_put_bytes(&work->terms, work->message.bytes, work->message.length);
        verdict = session_ask(entered, CALL_SIGN, &work->terms, &reply);
    }
    if (verdict == CKR_OK) {
        CK_ULONG given;
        const CK_BYTE *made = buffer_get_bytes(&reply, &given);
        verdict =
            made && given == work->signature_length ? copy_list(signature, room, made, given, 1) : CKR_DEVICE_ERROR;
    }
    buffer_free(&reply);
    operation_end(work);
    return session_leave(entered, verdict);
}

CK_RV C_VerifyInit(CK_SESSION_HANDLE handle, const CK_MECHANISM *mechanism, CK_OBJECT_HANDLE key) {
    return begin(handle, VERIFYING, mechanism, key);
}

CK_RV C_VerifyUpdate(CK_SESSION_HANDLE handle, const CK_BYTE *data, CK_ULONG length) {
    return update(handle, VERIFYING, data, length);
}

CK_RV C_VerifyFinal(CK_SESSION_HANDLE handle, const CK_BYTE *signature, CK_ULONG length) {
    return C_Verify(handle, NULL, 0, signature, length);
}

CK_RV C_Verify(CK_SESSION_HANDLE handle, const CK_BYTE *data, CK_ULONG length, const CK_BYTE *signature,
               CK_ULONG signature_length) {
    session *entered;
    CK_RV verdict = enter_active(handle, VERIFYING, &entered);
    if (verdict != CKR_OK) {
        return verdict;
    }
    operation *work = &entered->verifying;
    buffer reply = {0};
    verdict = add_part(work, data, length);
    if (verdict == CKR_OK) {
        buffer_put_bytes(&work->terms, work->message.bytes, work->message.length);
        buffer_put_bytes(&work->terms, signature, signature_length);
        verdict = session_ask(entered, CALL_VERIFY, &work->terms, &reply);
    }
    buffer_free(&reply);
    operation_end(work);
    return session_leave(entered, verdict);
}
