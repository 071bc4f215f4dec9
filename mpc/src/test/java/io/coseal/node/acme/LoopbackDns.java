package io.coseal.node.acme;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.wire.json.DurableFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.xbill.DNS.DClass;
import org.xbill.DNS.Flags;
import org.xbill.DNS.Message;
import org.xbill.DNS.Name;
import org.xbill.DNS.Rcode;
import org.xbill.DNS.Record;
import org.xbill.DNS.Section;
import org.xbill.DNS.Type;

/** A resolver whose zone is a folder: a file such as "www.test.A" holds one record on each line. Any other name is at 127.0.0.1. */
public final class LoopbackDns implements AutoCloseable {
    private final Path zone;
    private final DatagramSocket socket;

    public LoopbackDns(Path zone) throws IOException {
        this.zone = zone;
        socket = new DatagramSocket(0, InetAddress.getLoopbackAddress());
        new Thread(this::serve, "loopback-dns").start();
    }

    public String address() {
        return "127.0.0.1:" + socket.getLocalPort();
    }

    /** The one record "SERVFAIL" makes the lookup fail. */
    public void set(String name, String type, String... records) {
        DurableFiles.writeBytes(
                zone.resolve(name + "." + type), String.join("\n", records).getBytes(UTF_8));
    }

    @Override
    public void close() {
        socket.close();
    }

    private void serve() {
        try {
            while (!socket.isClosed()) {
                DatagramPacket packet = new DatagramPacket(new byte[4096], 4096);
                socket.receive(packet);
                packet.setData(answer(new Message(Arrays.copyOf(packet.getData(), packet.getLength())))
                        .toWire());
                socket.send(packet);
            }
        } catch (IOException e) {
            if (!socket.isClosed()) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private Message answer(Message query) throws IOException {
        Name name = query.getQuestion().getName();
        int type = Files.exists(zone.resolve(name + "CNAME"))
                ? Type.CNAME
                : query.getQuestion().getType();
        Path file = zone.resolve(name + Type.string(type));
        Message answer = new Message(query.getHeader().getID());
        answer.getHeader().setFlag(Flags.QR);
        answer.addRecord(query.getQuestion(), Section.QUESTION);
        for (String line : Files.exists(file)
                ? Files.readAllLines(file)
                : type == Type.A ? List.of("127.0.0.1") : List.<String>of()) {
            if (line.equals("SERVFAIL")) {
                answer.getHeader().setRcode(Rcode.SERVFAIL);
            } else {
                answer.addRecord(Record.fromString(name, type, DClass.IN, 60, line, Name.root), Section.ANSWER);
            }
        }
        return answer;
    }
}
