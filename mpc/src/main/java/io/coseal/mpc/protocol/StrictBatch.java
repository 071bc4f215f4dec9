package io.coseal.mpc.protocol;

import io.coseal.core.ParameterSet;
import io.coseal.mpc.circuit.BatchShape;
import io.coseal.mpc.circuit.BitsToField;
import io.coseal.mpc.circuit.RangeCheck;
import io.coseal.mpc.circuit.RemainderToBits;
import io.coseal.mpc.circuit.SharedGates;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.FieldTriples;
import io.coseal.mpc.engine.Triples;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * All that a batch of strict attempts spends. None of it depends on the key or the message.
 *
 * @param commitment for w1, as {@code hint} is for the low bit of HighBits(w − c·s2 + c·t0)
 * @param triples for all gates, unless those are drawn as they are needed
 */
record StrictBatch(
        long serial,
        int attempts,
        BitsToField nonce,
        RemainderToBits commitment,
        BitsToField challenge,
        FieldTriples products,
        RangeCheck ranges,
        RemainderToBits hint,
        Triples triples)
        implements Batch {
    /** @param tripleWords for each batch */
    static List<StrictBatch> make(
            Engine engine, ParameterSet params, long firstSerial, int batches, int width, int tripleWords) {
        SharedGates gates = new SharedGates(engine);
        int attempts = batches * width;
        int coefficients = attempts * ParameterSet.N;
        BitsToField nonce = BitsToField.prepare(gates, params.l() * coefficients, params.maskBits());
        RemainderToBits commitment = RemainderToBits.prepare(gates, params.k() * coefficients, params.delta());
        BitsToField challenge = BitsToField.prepare(gates, 2 * coefficients, 1);
        FieldTriples products = engine.products((params.l() + params.k()) * coefficients);
        RangeCheck ranges = RangeCheck.prepare(gates, attempts * new BatchShape(params, width).checkedLength());
        RemainderToBits hint = RemainderToBits.prepare(gates, params.k() * coefficients, 2);
        List<StrictBatch> result = IntStream.range(0, batches)
                .mapToObj(i -> new StrictBatch(
                        firstSerial + i,
                        width,
                        nonce.part(i, batches),
                        commitment.part(i, batches),
                        challenge.part(i, batches),
                        products.part(i, batches),
                        ranges.part(i, batches),
                        hint.part(i, batches),
                        engine.triples(tripleWords)))
                .toList();
        Stream.<Runnable>of(nonce::wipe, commitment::wipe, challenge::wipe, products::wipe, ranges::wipe, hint::wipe)
                .forEach(Runnable::run);
        return result;
    }

    @Override
    public void wipe() {
        Stream.<Runnable>of(nonce::wipe, commitment::wipe, challenge::wipe, products::wipe, ranges::wipe, hint::wipe)
                .forEach(Runnable::run);
        triples.wipe();
    }
}
