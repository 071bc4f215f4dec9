package io.coseal.node.net;

/** The other end of a service's connection, to which the groups that it opens belong. */
public interface ServiceLink {
    boolean isOpen();
}
