package io.coseal.signer.web;

import io.coseal.client.Api;
import io.coseal.signer.api.CaApi;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.json.Json;
import io.coseal.wire.statement.Statement;
import java.io.IOException;
import org.springframework.http.HttpInputMessage;
import org.springframework.http.HttpOutputMessage;
import org.springframework.http.MediaType;
import org.springframework.http.converter.AbstractHttpMessageConverter;

/** Reads and writes our records with the same JSON rules as the nodes, within a limit. */
final class JsonConverter extends AbstractHttpMessageConverter<Record> {
    static final int LARGEST_BODY = 1 << 20;

    /** Room for the largest message in base64. */
    private static final int LARGEST_SIGN_ORDER = Statement.SignRequest.LARGEST_MESSAGE / 3 * 4 + LARGEST_BODY;

    JsonConverter() {
        super(MediaType.APPLICATION_JSON, MediaType.APPLICATION_PROBLEM_JSON);
    }

    @Override
    protected boolean supports(Class<?> type) {
        return type.isRecord();
    }

    @Override
    protected Record readInternal(Class<? extends Record> type, HttpInputMessage message) throws IOException {
        int limit = type == Api.SignOrder.class || type == CaApi.Crl.class || type == CaApi.EarlierCertificates.class
                ? LARGEST_SIGN_ORDER
                : LARGEST_BODY;
        byte[] body = message.getBody().readNBytes(limit + 1);
        if (body.length > limit) {
            throw Problem.TOO_LARGE.because("the body is over the limit of " + (limit >> 20) + " MiB");
        }
        return Json.read(Text.decode(body), type);
    }

    @Override
    protected void writeInternal(Record value, HttpOutputMessage message) throws IOException {
        message.getBody().write(Json.bytes(value));
    }
}
