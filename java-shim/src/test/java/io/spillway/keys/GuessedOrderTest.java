package io.spillway.keys;

import static io.spillway.testing.Differential.assertAsModel;
import static io.spillway.testing.Differential.assertAsStock;
import static io.spillway.testing.Differential.assertMatchesModel;
import static io.spillway.testing.Samples.SPILLING;
import static io.spillway.testing.Samples.bytes;
import static io.spillway.testing.Samples.numbered;
import static io.spillway.testing.Samples.pick;
import static io.spillway.testing.Samples.word;
import static io.spillway.testing.Samples.wordJob;
import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.testing.Confs;
import io.spillway.testing.KeyKind;
import io.spillway.testing.Outcome;
import io.spillway.testing.Records;
import io.spillway.testing.ScriptedComparator;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.examples.SecondarySort.IntPair;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The orders that people write are sorted natively, which shows in how little Java compares. */
class GuessedOrderTest {
  private static final int COUNT = 30_000;

  /** Checks take one call a record for a run and one for a merge; a sort takes about fourteen. */
  private static final long CALLS_PER_RECORD = 7;

  private static final Map<String, Comparator<Composite>> FIELDS = new TreeMap<>();

  static {
    FIELDS.put("int", comparingInt(key -> key.integer));
    FIELDS.put("text", comparing(key -> key.text));
    FIELDS.put("long", comparingLong(key -> key.wide));
    FIELDS.put("utf", comparing(key -> key.utf));
    FIELDS.put("float", comparingDouble(key -> key.single));
    FIELDS.put("double", comparingDouble(key -> key.real));
    FIELDS.put("bytes", comparing(key -> key.blob));
    FIELDS.put("vlong", comparingLong(key -> key.variable));
    FIELDS.put("short", comparingInt(key -> key.narrow));
    FIELDS.put("byte", comparingInt(key -> key.tiny));
    FIELDS.put("boolean", comparing(key -> key.flag));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "int text long",
        "-long int",
        "text -double utf",
        "-utf -bytes float",
        "bytes -text -int",
        "-float double",
        "boolean -short byte",
        "vlong -int",
        "int text long utf float double bytes"
      })
  void compositeKeysAreGuessedInAnyPriorityAndDirection(String fields) throws Exception {
    Comparator<Composite> order =
        Arrays.stream(fields.split(" "))
            .map(name ->
                name.startsWith("-") ? FIELDS.get(name.substring(1)).reversed() : FIELDS.get(name))
            .reduce(Comparator::thenComparing)
            .get();
    assertGuessed(compositeJob(), order, numbered(COUNT, 2, Composite::next));
  }

  @ParameterizedTest
  @EnumSource(names = {"TEXT", "BYTES", "INT", "LONG", "VINT", "VLONG", "FLOAT", "DOUBLE", "MD5"})
  void reversedBuiltInKeysAreGuessed(KeyKind kind) throws Exception {
    Comparator<WritableComparable<Object>> reversed = (a, b) -> b.compareTo(a);
    assertGuessed(kind.job(IntWritable.class, 2), reversed, numbered(4 * COUNT, 2, kind::next));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 100, COUNT})
  void aKeyWithOnlyCompareToIsAsStock(int count) throws Exception {
    assertAsStock(compositeJob(), numbered(count, 2, Composite::next));
  }

  @Test
  void anOrderThatCannotBeGuessedIsAsStock() throws Exception {
    JobConf conf = wordJob(3);
    ScriptedComparator.install(conf, comparing(Text::toString, String.CASE_INSENSITIVE_ORDER));
    assertAsStock(
        conf,
        numbered(
            SPILLING,
            3,
            random ->
                new Text(
                    word(random, 1)
                        .toUpperCase(Locale.ROOT)
                        .concat(word(random, 2))
                        .substring(random.nextInt(2)))));
  }

  /** Modified UTF-8 puts NUL after other characters, where String puts it first. */
  @Test
  void writeUtfFieldsWithUnusualCharactersAreOrdered() throws Exception {
    JobConf conf = compositeJob();
    ScriptedComparator.install(conf, FIELDS.get("utf"));
    assertAsModel(
        conf,
        numbered(
            COUNT,
            2,
            random -> {
              Composite key = Composite.next(random);
              if (random.nextInt(3000) == 0) {
                key.utf += pick(random, "\0", "\uffff", "\ud83d\ude00");
              }
              return key;
            }));
  }

  /** The first spill is too small for a guess, so it orders ties unlike the later ones. */
  @Test
  void identicalKeysKeepTheirTurnAmongKeysThatOnlyCompareEqual() throws Exception {
    JobConf conf = Confs.job(IntPair.class, BytesWritable.class, 1);
    ScriptedComparator.install(conf, comparingInt(IntPair::getFirst));
    assertAsModel(
        conf,
        out -> {
          Random random = new Random(1);
          IntPair key = new IntPair();
          for (int i = 0; i < COUNT; i++) {
            key.set(random.nextInt(1000), random.nextInt(10));
            out.collect(key, new BytesWritable(bytes(random, i == 1500 ? 2 << 20 : 4)), 0);
          }
        });
  }

  /** Stands for a key that writes through a static buffer, which a second thread would corrupt. */
  public static final class SingleThreadedKey extends LongWritable {
    private static final Set<Thread> WRITERS = ConcurrentHashMap.newKeySet();

    @Override
    public void write(DataOutput out) throws IOException {
      WRITERS.add(Thread.currentThread());
      super.write(out);
    }
  }

  @Test
  void withoutACombinerKeysAreWrittenOnlyByTheMappersThread() throws Exception {
    assertAsStock(
        Confs.job(SingleThreadedKey.class, IntWritable.class, 2),
        numbered(
            COUNT,
            2,
            random -> {
              SingleThreadedKey key = new SingleThreadedKey();
              key.set(random.nextLong());
              return key;
            }));
    assertThat(SingleThreadedKey.WRITERS).containsExactly(Thread.currentThread());
  }

  /** Writes a name only when it has one, so keys differ in layout. */
  public static final class Tagged implements WritableComparable<Tagged> {
    private String name = "";
    private long id;

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeBoolean(name.isEmpty());
      if (name.isEmpty()) {
        out.writeLong(id);
      } else {
        out.writeUTF(name);
      }
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      boolean nameless = in.readBoolean();
      id = nameless ? in.readLong() : 0;
      name = nameless ? "" : in.readUTF();
    }

    @Override
    public int compareTo(Tagged other) {
      return id != other.id ? Long.compare(id, other.id) : name.compareTo(other.name);
    }
  }

  @ParameterizedTest(name = "{0} named in 10,000")
  @ValueSource(ints = {1, 5000, 9999})
  void keysOfTwoLayoutsAreOrdered(int named) throws Exception {
    assertAsModel(
        Confs.job(Tagged.class, IntWritable.class, 2),
        numbered(
            SPILLING,
            2,
            random -> {
              Tagged key = new Tagged();
              key.id = random.nextLong();
              key.name = random.nextInt(10_000) < named ? word(random, 1 + random.nextInt(9)) : "";
              return key;
            }));
  }

  private static JobConf compositeJob() {
    return Confs.job(Composite.class, IntWritable.class, 2);
  }

  private static void assertGuessed(
      JobConf conf, Comparator<? extends Writable> order, Records records) throws Exception {
    conf.setInt(MRJobConfig.IO_SORT_MB, 2);
    AtomicLong calls = ScriptedComparator.install(conf, order);
    Outcome outcome = Outcome.ofSpillway(conf, records);
    long callsByCollector = calls.get();
    assertMatchesModel(conf, outcome, records);
    assertThat(outcome.spillsBeforeFlush).isPositive();
    assertThat(callsByCollector)
        .isLessThan(CALLS_PER_RECORD * outcome.counter(TaskCounter.MAP_OUTPUT_RECORDS));
  }
}
