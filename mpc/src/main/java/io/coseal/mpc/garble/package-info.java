/**
 * Garbled circuits, by half gates with free XOR (Zahur, Rosulek and Evans).
 *
 * <p>A vector of labels is a {@code Bits} with 128 planes, so every linear map of a circuit acts on labels as it
 * does on shares. A {@code Garbler} runs a circuit on the labels of zero and writes tables, and an {@code Evaluator}
 * runs the same code on the active labels and reads them. Plane 0 is a label's colour.
 */
package io.coseal.mpc.garble;
