package io.spillway.testing;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.hadoop.io.Writable;

/** A value whose {@code write} is a lambda of the test. Tests read it only as bytes. */
public final class ScriptedValue implements Writable {
  private final Script script;

  @FunctionalInterface
  public interface Script {
    void write(DataOutput out) throws IOException;
  }

  public ScriptedValue(Script script) {
    this.script = script;
  }

  @Override
  public void write(DataOutput out) throws IOException {
    script.write(out);
  }

  @Override
  public void readFields(DataInput in) {
    throw new UnsupportedOperationException("A collector has no reason to deserialize values");
  }
}
