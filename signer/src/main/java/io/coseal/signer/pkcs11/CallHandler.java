package io.coseal.signer.pkcs11;

import io.coseal.core.ParameterSet;
import io.coseal.jca.ClusterSession;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Secret;
import io.coseal.wire.Text;
import io.coseal.wire.crypto.SignOptions;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeySpec;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers one of the module's calls. docs/pkcs11.md gives their layout. */
final class CallHandler {
    private static final Logger LOG = LoggerFactory.getLogger(CallHandler.class);
    private static final int VERSION = 1;
    private static final long CKH_DETERMINISTIC_REQUIRED = 2;
    private static final int LONGEST_CONTEXT = 255;

    /** Numbered from 1, as in the module's agent.h. */
    private enum Call {
        LOGIN,
        FIND,
        READ,
        CREATE,
        CHANGE,
        DESTROY,
        GENERATE,
        BEGIN_SIGNING,
        SIGN,
        BEGIN_VERIFYING,
        VERIFY
    }

    private static final Set<Call> WITHOUT_LOGIN = Set.of(Call.FIND, Call.READ, Call.BEGIN_VERIFYING, Call.VERIFY);

    private record Terms(KeyRecord key, SignOptions options) {}

    private final ClusterSession session;
    private final PinCheck pins;
    private final Token token;

    CallHandler(AgentSettings settings) {
        session = new ClusterSession(settings.cluster(), new ConcurrentHashMap<>());
        pins = new PinCheck(session);
        token = new Token(session, new ObjectStore(settings.objects()));
    }

    /** Gives the return value, and after it the results. */
    byte[] answer(Frame request) {
        ByteArrayOutputStream reply = new ByteArrayOutputStream();
        reply.writeBytes(Frame.encode(ReturnValue.OK.number()));
        try {
            dispatch(request).forEach(reply::writeBytes);
            return reply.toByteArray();
        } catch (ReturnValue.Refusal e) {
            return refusal(e.value(), e);
        } catch (CosealException e) {
            return refusal(ReturnValue.of(e.problem()), e);
        }
    }

    private static byte[] refusal(ReturnValue value, RuntimeException cause) {
        LOG.warn("CKR_{}: {}", value, Text.printable(String.valueOf(cause.getMessage())));
        return Frame.encode(value.number());
    }

    private Stream<byte[]> dispatch(Frame request) {
        long version = request.number();
        long number = request.number();
        if (version != VERSION || number < 1 || number > Call.values().length) {
            throw ReturnValue.DEVICE_ERROR.because(
                    "the module is of another release. Use the one that came with this agent.");
        }
        Call call = Call.values()[(int) number - 1];
        boolean loggedIn = isLoggedIn(request);
        if (!loggedIn && !WITHOUT_LOGIN.contains(call)) {
            throw ReturnValue.USER_NOT_LOGGED_IN.because(call + " needs a login");
        }
        return switch (call) {
            case LOGIN -> Stream.empty();
            case FIND -> handlesOf(token.find(request.template(), loggedIn));
            case READ -> read(object(request, loggedIn), request);
            case CREATE -> handlesOf(List.of(token.create(request.template())));
            case CHANGE -> nothingAfter(() -> token.change(object(request, true), request.template()));
            case DESTROY -> nothingAfter(() -> token.destroy(object(request, true)));
            case GENERATE -> handlesOf(token.generate(request.template(), request.template()));
            case BEGIN_SIGNING -> signatureLength(terms(request, AttributeType.SIGN));
            case BEGIN_VERIFYING -> signatureLength(terms(request, AttributeType.VERIFY));
            case SIGN -> sign(terms(request, AttributeType.SIGN), request.bytes());
            case VERIFY ->
                nothingAfter(() -> verify(terms(request, AttributeType.VERIFY), request.bytes(), request.bytes()));
        };
    }

    private boolean isLoggedIn(Frame request) {
        try (Secret pin = Secret.wrap(request.bytes())) {
            if (pin.length() > 0) {
                pins.require(pin);
            }
            return pin.length() > 0;
        }
    }

    private TokenObject object(Frame request, boolean loggedIn) {
        return token.get(request.number())
                .filter(object -> loggedIn || !object.isPrivate())
                .orElseThrow(() -> ReturnValue.OBJECT_HANDLE_INVALID.because("no object has that handle"));
    }

    private static Stream<byte[]> read(TokenObject object, Frame request) {
        List<byte[]> parts = new ArrayList<>();
        for (long left = request.count(); left > 0; left--) {
            long type = request.number();
            Optional<Bytes> value =
                    Optional.ofNullable(object.attributes().values().get(type));
            parts.add(Frame.encode((value.isPresent() ? ReturnValue.OK : object.absenceOf(type)).number()));
            parts.add(Frame.encode(value.orElse(Bytes.EMPTY).toArray()));
        }
        return parts.stream();
    }

    private Terms terms(Frame request, AttributeType use) {
        TokenObject object = token.get(request.number())
                .orElseThrow(() -> ReturnValue.KEY_HANDLE_INVALID.because("no key has that handle"));
        KeyRecord key = object.key()
                .filter(any -> object.attributes().isSet(use))
                .orElseThrow(() -> ReturnValue.KEY_FUNCTION_NOT_PERMITTED.because("the object lacks CKA_" + use));
        long hedging = request.number();
        Bytes context = Bytes.of(request.bytes());
        if (hedging < 0 || hedging > CKH_DETERMINISTIC_REQUIRED || context.length() > LONGEST_CONTEXT) {
            throw ReturnValue.MECHANISM_PARAM_INVALID.because(
                    "the hedge variant is unknown, or the context has over 255 bytes");
        }
        boolean deterministic = use == AttributeType.SIGN && hedging == CKH_DETERMINISTIC_REQUIRED;
        if (deterministic && key.spec().mode() != KeySpec.SigningMode.STRICT) {
            throw ReturnValue.MECHANISM_PARAM_INVALID.because("only a key in strict mode signs deterministically");
        }
        return new Terms(key, new SignOptions(context, deterministic, false));
    }

    private Stream<byte[]> sign(Terms terms, byte[] message) {
        return Stream.of(Frame.encode(session.sign(terms.key, message, terms.options)));
    }

    private static void verify(Terms terms, byte[] message, byte[] signature) {
        if (!terms.key
                .spec()
                .algorithm()
                .verifies(terms.key.publicKey(), terms.options, message, Bytes.of(signature))) {
            throw ReturnValue.SIGNATURE_INVALID.because("the signature does not verify under key " + terms.key.name());
        }
    }

    private static Stream<byte[]> signatureLength(Terms terms) {
        return Stream.of(Frame.encode(
                ParameterSet.named(terms.key.spec().algorithm().toString()).signatureBytes()));
    }

    private static Stream<byte[]> handlesOf(List<TokenObject> objects) {
        return objects.stream().map(object -> Frame.encode(object.handle()));
    }

    private static Stream<byte[]> nothingAfter(Runnable action) {
        action.run();
        return Stream.empty();
    }
}
