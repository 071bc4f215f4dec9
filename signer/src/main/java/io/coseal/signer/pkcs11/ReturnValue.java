package io.coseal.signer.pkcs11;

import io.coseal.wire.Problem;

/** The CKR_ numbers that the agent gives. */
enum ReturnValue {
    OK(0),
    ARGUMENTS_BAD(0x7),
    ATTRIBUTE_READ_ONLY(0x10),
    ATTRIBUTE_SENSITIVE(0x11),
    ATTRIBUTE_TYPE_INVALID(0x12),
    ATTRIBUTE_VALUE_INVALID(0x13),
    ACTION_PROHIBITED(0x1b),
    DEVICE_ERROR(0x30),
    DEVICE_MEMORY(0x31),
    KEY_HANDLE_INVALID(0x60),
    KEY_FUNCTION_NOT_PERMITTED(0x68),
    MECHANISM_PARAM_INVALID(0x71),
    OBJECT_HANDLE_INVALID(0x82),
    PIN_INCORRECT(0xa0),
    SIGNATURE_INVALID(0xc0),
    TEMPLATE_INCOMPLETE(0xd0),
    TEMPLATE_INCONSISTENT(0xd1),
    USER_NOT_LOGGED_IN(0x101),
    FUNCTION_REJECTED(0x200);

    /** The module passes on only the number, so the text is for the agent's log. */
    static final class Refusal extends RuntimeException {
        private final ReturnValue value;

        private Refusal(ReturnValue value, String why) {
            super(why);
            this.value = value;
        }

        ReturnValue value() {
            return value;
        }
    }

    private final long number;

    ReturnValue(long number) {
        this.number = number;
    }

    /** Tells what may work later from what never will. */
    static ReturnValue of(Problem problem) {
        return switch (problem) {
            case UNAVAILABLE, BUSY, INTERNAL -> DEVICE_ERROR;
            default -> FUNCTION_REJECTED;
        };
    }

    long number() {
        return number;
    }

    Refusal because(String why) {
        return new Refusal(this, why);
    }
}
