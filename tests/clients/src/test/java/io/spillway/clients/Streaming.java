package io.spillway.clients;

import static io.spillway.clients.Query.ordered;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.streaming.StreamJob;
import org.apache.hadoop.util.ToolRunner;

/** Hadoop Streaming. A query is its command line, with a bar between arguments. */
final class Streaming extends PlainClient {

  @Override
  public List<Query> queries() {
    return Arrays.asList(
        ordered("combiner", NATIVE, "-mapper|cut -f3|-combiner|uniq|-reducer|uniq"),
        ordered(
            "aggregate",
            NATIVE,
            "-mapper|awk -F '\t' '{ print \"LongValueSum:\" $3 \"\t\" $6 }'|-reducer|aggregate"),
        ordered(
            "key-fields",
            GUESSED,
            "-Dstream.num.map.output.key.fields=5"
                + "|-Dmapreduce.job.output.key.comparator.class="
                + "org.apache.hadoop.mapred.lib.KeyFieldBasedComparator"
                + "|-Dmapreduce.partition.keycomparator.options=-k3,3 -k5,5nr -k1,1n"
                + "|-Dmapreduce.partition.keypartitioner.options=-k3,3"
                + "|-partitioner|org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner"
                + "|-mapper|cat|-reducer|cat"));
  }

  @Override
  public void run(Query query, Path output) throws Exception {
    List<String> arguments = new ArrayList<>(Arrays.asList(query.text.split("\\|")));
    arguments.addAll(Arrays.asList("-input", "" + tables.visits, "-output", "" + output));
    String[] line = arguments.toArray(new String[0]);
    if (ToolRunner.run(new Configuration(conf), new StreamJob(), line) != 0) {
      throw new IllegalStateException(query.text);
    }
  }
}
