package io.spillway.reduce;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.RandomAccessFile;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapreduce.security.SecureShuffleUtils;
import org.apache.hadoop.mapreduce.task.reduce.ShuffleHeader;

/** Serves partition 0 of map outputs to Hadoop's own fetchers, as five nodes on loopback would. */
public final class ShuffleServer implements AutoCloseable {
  private static final int NODES = 5;

  private final IntFunction<File> outputs;
  private final List<ServerSocketChannel> nodes = new ArrayList<>();

  /** {@code outputs} is asked for a map's file at each fetch. The index is beside that file. */
  public ShuffleServer(IntFunction<File> outputs) throws IOException {
    this.outputs = outputs;
    while (nodes.size() < NODES) {
      ServerSocketChannel node = ServerSocketChannel.open();
      nodes.add(node.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0)));
      Thread thread = new Thread(() -> serve(node), "ShuffleServer");
      thread.setDaemon(true);
      thread.start();
    }
  }

  /** For {@link ReduceTaskFixture#announce}: each map, in this many attempts on different nodes. */
  public Map<TaskAttemptID, String> addresses(int maps, int attempts) {
    Map<TaskAttemptID, String> addresses = new LinkedHashMap<>();
    for (int map = 0; map < maps; map++) {
      for (int attempt = 0; attempt < attempts; attempt++) {
        int port = nodes.get((map + attempt) % NODES).socket().getLocalPort();
        addresses.put(ReduceTaskFixture.mapId(map, attempt), "http://127.0.0.1:" + port);
      }
    }
    return addresses;
  }

  private void serve(ServerSocketChannel node) {
    while (node.isOpen()) {
      try (SocketChannel client = node.accept()) {
        answer(client);
      } catch (IOException hungUp) {
        // A fetcher drops its connection after a failure, and the test closes the node.
      }
    }
  }

  private void answer(SocketChannel client) throws IOException {
    BufferedReader request =
        new BufferedReader(new InputStreamReader(client.socket().getInputStream(), ISO_8859_1));
    String maps = "";
    String hash = "";
    for (String line; (line = request.readLine()) != null && !line.isEmpty(); ) {
      if (line.startsWith("GET ")) {
        maps = line.substring(line.indexOf("&map=") + 5, line.lastIndexOf(' '));
      } else if (line.startsWith(SecureShuffleUtils.HTTP_HEADER_URL_HASH)) {
        hash = line.substring(line.indexOf(' ') + 1);
      }
    }
    DataOutputBuffer head = new DataOutputBuffer();
    head.writeBytes("HTTP/1.0 200 OK\r\nname: mapreduce\r\nversion: 1.0.0\r\nReplyHash: ");
    head.writeBytes(SecureShuffleUtils.hashFromString(hash, ReduceTaskFixture.SECRET) + "\r\n\r\n");
    for (String map : maps.isEmpty() ? new String[0] : maps.split(",", -1)) {
      File output = outputs.apply(TaskAttemptID.forName(map).getTaskID().getId());
      try (RandomAccessFile index = new RandomAccessFile(output + ".index", "r");
          RandomAccessFile data = new RandomAccessFile(output, "r")) {
        long at = index.readLong();
        long rawLength = index.readLong();
        long length = index.readLong();
        new ShuffleHeader(map, length, rawLength, 0).write(head);
        client.write(ByteBuffer.wrap(head.getData(), 0, head.getLength()));
        head.reset();
        if (at + length > data.length()) {
          data.getChannel().transferTo(at, data.length() - at, client);
          return;
        }
        for (long end = at + length; at < end; ) {
          at += data.getChannel().transferTo(at, end - at, client);
        }
      }
    }
  }

  @Override
  public void close() throws IOException {
    for (ServerSocketChannel node : nodes) {
      node.close();
    }
  }
}
