package io.coseal.mpc.protocol;

import io.coseal.core.ParameterSet;
import io.coseal.mpc.circuit.Gates;
import io.coseal.mpc.circuit.Lift;
import io.coseal.mpc.circuit.RangeCheck;
import io.coseal.mpc.circuit.Remainders;
import io.coseal.mpc.circuit.Shape;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Products;
import io.coseal.mpc.engine.Triples;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * All that a batch of strict attempts spends. None of it depends on the key or the message.
 *
 * @param commitment for w1, as {@code hint} is for the low bit of HighBits(w − c·s2 + c·t0)
 * @param triples for all gates, unless those are dealt as they are needed
 */
record StrictBatch(
        long serial,
        int attempts,
        Lift nonce,
        Remainders commitment,
        Lift challenge,
        Products products,
        RangeCheck ranges,
        Remainders hint,
        Triples triples)
        implements Batch {
    /** @param tripleWords for each batch */
    static List<StrictBatch> make(
            Engine engine, ParameterSet params, long firstSerial, int batches, int width, int tripleWords) {
        Gates gates = new Gates(engine);
        int attempts = batches * width;
        int coefficients = attempts * ParameterSet.N;
        Lift nonce = Lift.prepare(gates, params.l() * coefficients, params.maskBits());
        Remainders commitment = Remainders.prepare(gates, params.k() * coefficients, params.delta());
        Lift challenge = Lift.prepare(gates, 2 * coefficients, 1);
        Products products = engine.products((params.l() + params.k()) * coefficients);
        RangeCheck ranges = RangeCheck.prepare(gates, attempts * new Shape(params, width).checkedLength());
        Remainders hint = Remainders.prepare(gates, params.k() * coefficients, 2);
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
        Stream.<Runnable>of(
                        nonce::wipe,
                        commitment::wipe,
                        challenge::wipe,
                        products::wipe,
                        ranges::wipe,
                        hint::wipe,
                        triples::wipe)
                .forEach(Runnable::run);
    }
}
