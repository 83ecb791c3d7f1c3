package io.spillway.clients;

import java.net.InetAddress;
import java.security.Permission;
import java.security.Policy;
import java.security.ProtectionDomain;

/**
 * Refuses every connection, listener and look-up of another host's name. The local runner needs
 * none, and some clients dial a default address by themselves.
 */
final class NoNetwork extends SecurityManager {
  /** Starts a line of output, since a client may swallow the exception. */
  static final String REFUSED = "Refused a socket: ";

  private static final int LOOK_UP = -1;

  private NoNetwork() {}

  static void install() {
    // Under any security manager, Derby asks the policy whether it may use its own classes.
    Policy.setPolicy(
        new Policy() {
          @Override
          public boolean implies(ProtectionDomain domain, Permission permission) {
            return true;
          }
        });
    System.setSecurityManager(new NoNetwork());
  }

  @Override
  public void checkConnect(String host, int port) {
    if (port != LOOK_UP) {
      refuse(host + ":" + port);
    }
    if (!host.equals("localhost")) {
      // No fault of the client's: InetAddress.getLocalHost asks, and then settles for loopback.
      throw new SecurityException("Refused to look up " + host);
    }
  }

  @Override
  public void checkConnect(String host, int port, Object context) {
    checkConnect(host, port);
  }

  @Override
  public void checkListen(int port) {
    refuse("listening on " + port);
  }

  @Override
  @SuppressWarnings("deprecation")
  public void checkMulticast(InetAddress group) {
    refuse("multicast to " + group);
  }

  @Override
  public void checkPermission(Permission permission) {}

  @Override
  public void checkPermission(Permission permission, Object context) {}

  private static void refuse(String what) {
    System.out.println(REFUSED + what);
    throw new SecurityException(REFUSED + what);
  }
}
