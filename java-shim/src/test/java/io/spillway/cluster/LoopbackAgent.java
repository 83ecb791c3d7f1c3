package io.spillway.cluster;

import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.nio.file.Path;
import java.security.ProtectionDomain;
import java.util.jar.Attributes;
import java.util.jar.Manifest;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Makes a JVM bind its sockets to the loopback address, whatever it asks for.
 *
 * <p>The shuffle and the application master listen on every interface and have no setting for it. A
 * test cluster has no authentication, so it must not be reachable from other machines.
 */
public final class LoopbackAgent implements ClassFileTransformer {
  private static final String BIND =
      "bind(Ljava/net/ProtocolFamily;Ljava/io/FileDescriptor;Ljava/net/InetAddress;I)V";

  private boolean patched;

  /** Writes the agent's jar into {@code folder} and returns the JVM flag that loads it. */
  static String flag(Path folder) throws IOException {
    Manifest manifest = new Manifest();
    Attributes attributes = manifest.getMainAttributes();
    attributes.putValue("Premain-Class", LoopbackAgent.class.getName());
    attributes.putValue("Can-Retransform-Classes", "true");
    attributes.put(Attributes.Name.CLASS_PATH, Jars.location(ClassReader.class).toUri().toString());
    return "-javaagent:"
        + Jars.write(folder.resolve("loopback.jar"), manifest, LoopbackAgent.class);
  }

  public static void premain(String arguments, Instrumentation jvm)
      throws ClassNotFoundException, UnmodifiableClassException {
    LoopbackAgent agent = new LoopbackAgent();
    Class<?> net = Class.forName("sun.nio.ch.Net");
    jvm.addTransformer(agent, true);
    jvm.retransformClasses(net);
    jvm.removeTransformer(agent);
    if (!agent.patched) {
      throw new IllegalStateException("Cannot keep this JVM's sockets to loopback");
    }
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> type, ProtectionDomain domain, byte[] bytes) {
    if (!"sun/nio/ch/Net".equals(name)) {
      return null;
    }
    ClassWriter writer = new ClassWriter(0);
    new ClassReader(bytes).accept(new BindPatch(writer), 0);
    return writer.toByteArray();
  }

  /** Starts {@code bind} with {@code address = InetAddress.getLoopbackAddress()}. */
  private final class BindPatch extends ClassVisitor {
    BindPatch(ClassVisitor next) {
      super(Opcodes.ASM9, next);
    }

    @Override
    public MethodVisitor visitMethod(
        int access, String name, String descriptor, String signature, String[] exceptions) {
      MethodVisitor method = super.visitMethod(access, name, descriptor, signature, exceptions);
      if (BIND.equals(name + descriptor)) {
        method.visitMethodInsn(
            Opcodes.INVOKESTATIC,
            "java/net/InetAddress",
            "getLoopbackAddress",
            "()Ljava/net/InetAddress;",
            false);
        method.visitVarInsn(Opcodes.ASTORE, 2);
        patched = true;
      }
      return method;
    }
  }
}
