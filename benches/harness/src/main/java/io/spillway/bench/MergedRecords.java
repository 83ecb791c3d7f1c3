package io.spillway.bench;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.apache.hadoop.util.Progress;

/**
 * The floor of a reduce task: a shuffle that only reads records that are already merged.
 *
 * <p>The file is a series of blocks of whole records, which ends with an empty block. Each block,
 * key and value follows its length.
 */
final class MergedRecords implements ShuffleConsumerPlugin<Object, Object>, RawKeyValueIterator {
  static final String FILE = "bench.merged";

  private static final int BLOCK_BYTES = 1 << 16;

  private final DataInputBuffer key = new DataInputBuffer();
  private final DataInputBuffer value = new DataInputBuffer();
  private final Progress progress = new Progress();
  private String file;
  private DataInputStream in;
  private ByteBuffer block = ByteBuffer.allocate(0);

  static final class Writer {
    private final DataOutputBuffer block = new DataOutputBuffer();
    private final DataOutputStream out;

    Writer(JobConf job) throws IOException {
      out = new DataOutputStream(new FileOutputStream(job.get(FILE)));
    }

    void add(DataInputBuffer key, DataInputBuffer value) throws IOException {
      append(key);
      append(value);
      if (block.getLength() >= BLOCK_BYTES) {
        endBlock();
      }
    }

    void close() throws IOException {
      endBlock();
      endBlock();
      out.close();
    }

    private void append(DataInputBuffer field) throws IOException {
      int length = field.getLength() - field.getPosition();
      block.writeInt(length);
      block.write(field.getData(), field.getPosition(), length);
    }

    private void endBlock() throws IOException {
      out.writeInt(block.getLength());
      block.writeTo(out);
      block.reset();
    }
  }

  @Override
  public void init(Context<Object, Object> context) {
    file = context.getJobConf().get(FILE);
  }

  @Override
  public RawKeyValueIterator run() throws IOException {
    in = new DataInputStream(new FileInputStream(file));
    return this;
  }

  @Override
  public boolean next() throws IOException {
    if (!block.hasRemaining() && !readBlock()) {
      return false;
    }
    take(key);
    take(value);
    return true;
  }

  private boolean readBlock() throws IOException {
    int length = in.readInt();
    byte[] bytes = length <= block.capacity() ? block.array() : new byte[2 * length];
    in.readFully(bytes, 0, length);
    block = ByteBuffer.wrap(bytes, 0, length);
    return length > 0;
  }

  private void take(DataInputBuffer field) {
    int length = block.getInt();
    field.reset(block.array(), block.position(), length);
    block.position(block.position() + length);
  }

  @Override
  public DataInputBuffer getKey() {
    return key;
  }

  @Override
  public DataInputBuffer getValue() {
    return value;
  }

  @Override
  public Progress getProgress() {
    return progress;
  }

  @Override
  public void close() {
    IOUtils.closeStream(in);
  }
}
