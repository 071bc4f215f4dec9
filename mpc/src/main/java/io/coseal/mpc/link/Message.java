package io.coseal.mpc.link;

/**
 * One party's part of one round. It has no sender field: a sender is known by its link.
 *
 * @param secret whether links that copy the body then wipe it. It must go to one party only, who wipes what arrives.
 */
@SuppressWarnings("ArrayRecordComponent")
public record Message(Topic topic, byte[] body, boolean secret) {
    public Message(Topic topic, byte[] body) {
        this(topic, body, false);
    }
}
