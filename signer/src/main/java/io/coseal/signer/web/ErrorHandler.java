package io.coseal.signer.web;

import io.coseal.client.Api;
import io.coseal.wire.CosealException;
import io.coseal.wire.Text;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.TypeMismatchException;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.transaction.TransactionException;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/** Turns every failure into problem details. */
@RestControllerAdvice
final class ErrorHandler {
    private static final Logger LOG = LoggerFactory.getLogger(ErrorHandler.class);

    @ExceptionHandler
    ResponseEntity<Api.ProblemDetails> handle(Exception failure) {
        return problemOf(failure);
    }

    static ResponseEntity<Api.ProblemDetails> problemOf(Exception failure) {
        if (failure instanceof CosealException known) {
            return problem(known.problem().status(), known.getMessage());
        }
        if (failure instanceof ErrorResponse routing) {
            String detail = Text.brief(String.valueOf(routing.getBody().getDetail()))
                    + " The routes are listed at /v3/api-docs.";
            return problem(routing.getStatusCode().value(), detail, routing.getHeaders());
        }
        if (failure instanceof TypeMismatchException mismatch) {
            return problem(400, "the parameter " + mismatch.getPropertyName() + " is malformed");
        }
        if (failure instanceof HttpMessageNotReadableException || failure instanceof IOException) {
            return problem(400, "the body is missing or cut short");
        }
        if (failure instanceof DataAccessResourceFailureException) {
            LOG.error("A request failed: {}", failure.getMessage());
        } else {
            LOG.error("A request failed", failure);
        }
        return failure instanceof DataAccessException || failure instanceof TransactionException
                ? problem(503, "the service cannot use its database. See its log, and try again later.")
                : problem(500, "the service met an unexpected error. See its log.");
    }

    static ResponseEntity<Api.ProblemDetails> problem(int status, String detail) {
        return problem(status, detail, HttpHeaders.EMPTY);
    }

    /** @param headers such as the Allow of a 405 */
    static ResponseEntity<Api.ProblemDetails> problem(int status, String detail, HttpHeaders headers) {
        ResponseEntity.BodyBuilder response =
                ResponseEntity.status(status).headers(headers).contentType(MediaType.APPLICATION_PROBLEM_JSON);
        if (status == 401) {
            response.header(HttpHeaders.WWW_AUTHENTICATE, "Bearer");
        } else if (status == 429 || status == 503) {
            response.header(HttpHeaders.RETRY_AFTER, "1");
        }
        return response.body(new Api.ProblemDetails(HttpStatus.valueOf(status).getReasonPhrase(), status, detail));
    }
}
