package io.spillway.cluster;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.yarn.util.ProcfsBasedProcessTree;

/** The addresses that a process and its descendants listen on, as the kernel lists them. */
final class Listeners {
  private static final String LISTEN = "0A";

  private Listeners() {}

  static List<InetSocketAddress> under(String processId) throws IOException {
    Set<String> open = openFiles(processId);
    List<InetSocketAddress> addresses = new ArrayList<>();
    for (File table : new File("/proc/net").listFiles((folder, name) -> name.matches("tcp6?"))) {
      for (String row : Files.readAllLines(table.toPath())) {
        String[] columns = row.trim().split("[ :]+", -1);
        if (columns[5].equals(LISTEN) && open.contains("socket:[" + columns[13] + "]")) {
          addresses.add(
              new InetSocketAddress(address(columns[1]), Integer.parseInt(columns[2], 16)));
        }
      }
    }
    return addresses;
  }

  private static Set<String> openFiles(String processId) throws IOException {
    ProcfsBasedProcessTree tree = new ProcfsBasedProcessTree(processId);
    tree.updateProcessTree();
    Set<String> targets = new HashSet<>();
    for (String process : tree.getCurrentProcessIDs()) {
      File[] descriptors = Paths.get("/proc", process, "fd").toFile().listFiles();
      for (File descriptor : descriptors == null ? new File[0] : descriptors) {
        try {
          targets.add(Files.readSymbolicLink(descriptor.toPath()).toString());
        } catch (NoSuchFileException | AccessDeniedException e) {
          // Closed since the listing, or its process has ended.
        }
      }
    }
    return targets;
  }

  private static InetAddress address(String hex) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(hex.length() / 2).order(ByteOrder.nativeOrder());
    for (int i = 0; i < hex.length(); i += 8) {
      bytes.putInt(Integer.parseUnsignedInt(hex.substring(i, i + 8), 16));
    }
    return InetAddress.getByAddress(bytes.array());
  }
}
