package io.coseal.mpc.call;

import io.coseal.wire.Bytes;
import io.coseal.wire.Statement;
import java.util.List;

/**
 * What an importing client sends, inside a {@link Statement.Delivery}.
 *
 * @param fullPublicKey ρ and all of t
 * @param shares for the key's first signing set, in its order
 */
public record Dealing(Bytes fullPublicKey, List<Parcel> shares) {}
