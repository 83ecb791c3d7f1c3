package io.spillway.reduce;

import java.io.IOException;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.util.Progress;

/** A reducer's input, for a class that watches it go by. */
public abstract class ForwardingRecords implements RawKeyValueIterator {
  protected final RawKeyValueIterator records;

  protected ForwardingRecords(RawKeyValueIterator records) {
    this.records = records;
  }

  @Override
  public DataInputBuffer getKey() throws IOException {
    return records.getKey();
  }

  @Override
  public DataInputBuffer getValue() throws IOException {
    return records.getValue();
  }

  @Override
  public Progress getProgress() {
    return records.getProgress();
  }

  @Override
  public void close() throws IOException {
    records.close();
  }
}
