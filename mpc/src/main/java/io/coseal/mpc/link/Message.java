package io.coseal.mpc.link;

/** One party's part of one round. It has no sender field: a sender is known by its link. */
@SuppressWarnings("ArrayRecordComponent")
public record Message(Topic topic, byte[] body) {}
