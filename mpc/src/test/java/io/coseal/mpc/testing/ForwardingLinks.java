package io.coseal.mpc.testing;

import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Message;

/** Links that pass messages on unchanged, for a test to override one step of. */
public class ForwardingLinks implements Links {
    private final Links links;

    protected ForwardingLinks(Links links) {
        this.links = links;
    }

    @Override
    public int self() {
        return links.self();
    }

    @Override
    public void send(int to, Message message) {
        links.send(to, message);
    }

    @Override
    public Message receive(int from) {
        return links.receive(from);
    }
}
