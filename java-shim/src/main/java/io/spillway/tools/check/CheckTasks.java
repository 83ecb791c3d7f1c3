package io.spillway.tools.check;

import com.google.gson.Gson;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;

/** The job behind {@code check --cluster}: tasks with no input, spread over the hosts. */
final class CheckTasks {
  static final String HOSTS = "io.spillway.check.hosts";

  private CheckTasks() {}

  /** Emits its node's name and what it found there. */
  static final class Checker extends Mapper<Void, Void, Text, Text> {
    @Override
    public void run(Context context) throws IOException, InterruptedException {
      Findings findings = HostCheck.run(new JobConf(context.getConfiguration()));
      String node = System.getenv("NM_HOST") + ":" + System.getenv("NM_PORT");
      context.write(new Text(node), new Text(new Gson().toJson(findings)));
    }
  }

  static final class Spread extends InputFormat<Void, Void> {
    @Override
    public List<InputSplit> getSplits(JobContext context) {
      Configuration conf = context.getConfiguration();
      String[] hosts = conf.getStrings(HOSTS);
      List<InputSplit> splits = new ArrayList<>();
      for (int i = 0; i < conf.getInt(MRJobConfig.NUM_MAPS, 1); i++) {
        splits.add(new OnHost(hosts[i % hosts.length]));
      }
      return splits;
    }

    @Override
    public RecordReader<Void, Void> createRecordReader(InputSplit split, TaskAttemptContext task) {
      return new NoRecords();
    }
  }

  /** Asks for a host, which YARN takes as a wish. The task itself needs nothing from it. */
  static final class OnHost extends InputSplit implements Writable {
    private final String[] hosts;

    OnHost() {
      hosts = new String[0];
    }

    OnHost(String host) {
      hosts = new String[] {host};
    }

    @Override
    public long getLength() {
      return 0;
    }

    @Override
    public String[] getLocations() {
      return hosts;
    }

    @Override
    public void write(DataOutput out) {}

    @Override
    public void readFields(DataInput in) {}
  }

  private static final class NoRecords extends RecordReader<Void, Void> {
    @Override
    public void initialize(InputSplit split, TaskAttemptContext task) {}

    @Override
    public boolean nextKeyValue() {
      return false;
    }

    @Override
    public Void getCurrentKey() {
      return null;
    }

    @Override
    public Void getCurrentValue() {
      return null;
    }

    @Override
    public float getProgress() {
      return 0;
    }

    @Override
    public void close() {}
  }
}
