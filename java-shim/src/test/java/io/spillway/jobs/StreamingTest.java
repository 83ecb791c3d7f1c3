package io.spillway.jobs;

import static io.spillway.testing.Samples.word;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.lib.KeyFieldBasedComparator;
import org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.streaming.StreamJob;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StreamingTest {
  private final File folder;
  private final LocalJobs jobs;

  StreamingTest(@TempDir File folder) {
    this.folder = folder;
    jobs = new LocalJobs(folder);
  }

  @Test
  void aScriptMapperAndCombinerCountWords() throws Exception {
    jobs.writeInput(
        30_000, random -> word(random, 2) + " " + word(random, 3) + " " + word(random, 4));
    String mapper = awk("mapper", "{ for (i = 1; i <= NF; i++) print $i \"\\t1\" }");
    String sum =
        awk(
            "sum",
            "$1 \"\" != key { if (NR > 1) print key \"\\t\" total; key = $1 \"\"; total = 0 }\n"
                + "{ total += $2 }\n"
                + "END { if (NR) print key \"\\t\" total }");
    jobs.assertAsStock((conf, output) ->
        stream(conf, output, "-mapper", mapper, "-combiner", sum, "-reducer", sum));
  }

  @Test
  void keyFieldsPartitionAndSort() throws Exception {
    jobs.writeInput(30_000, random -> word(random, 2) + "." + random.nextInt() + ".value");
    jobs.assertAsStock((conf, output) -> {
      conf.set("stream.map.output.field.separator", ".");
      conf.setInt("stream.num.map.output.key.fields", 2);
      conf.set(MRJobConfig.MAP_OUTPUT_KEY_FIELD_SEPARATOR, ".");
      conf.setOutputKeyComparatorClass(KeyFieldBasedComparator.class);
      conf.setKeyFieldComparatorOptions("-k1,1 -k2,2nr");
      conf.setKeyFieldPartitionerOptions("-k1,1");
      String partitioner = KeyFieldBasedPartitioner.class.getName();
      stream(conf, output, "-mapper", "cat", "-reducer", "cat", "-partitioner", partitioner);
    });
  }

  private String awk(String name, String program) throws IOException {
    File script = new File(folder, name + ".awk");
    FileUtils.write(script, program, UTF_8);
    return "awk -f " + script;
  }

  private void stream(JobConf conf, String output, String... options) throws Exception {
    List<String> args = new ArrayList<>(Arrays.asList(options));
    args.addAll(Arrays.asList("-input", jobs.input.getPath(), "-output", output));
    LocalJobs.runTool(conf, StreamJob.class, args.toArray(new String[0]));
  }
}
