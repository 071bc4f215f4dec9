package io.coseal.node.call;

import io.coseal.mpc.protocol.KemEnvelope;
import io.coseal.wire.Bytes;
import io.coseal.wire.statement.Statement;
import java.util.List;

/**
 * What an importing client sends, inside a {@link Statement.Delivery}.
 *
 * @param fullPublicKey ρ and all of t
 * @param shares for the key's first signing set, in its order
 */
public record ImportedShares(Bytes fullPublicKey, List<KemEnvelope> shares) {}
