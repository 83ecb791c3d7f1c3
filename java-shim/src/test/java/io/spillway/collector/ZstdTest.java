package io.spillway.collector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.github.luben.zstd.Zstd;
import io.spillway.bridge.NativeLibrary;
import io.spillway.map.MapPlan;
import io.spillway.map.NativeOutputBuffer;
import io.spillway.plan.Settings;
import io.spillway.plan.TaskJvm;
import io.spillway.testing.Confs;
import io.spillway.testing.MapOutput;
import io.spillway.testing.MapRun;
import io.spillway.testing.Records;
import io.spillway.tools.check.StandaloneMapTask;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.ZStandardCodec;
import org.apache.hadoop.mapred.IFileInputStream;
import org.apache.hadoop.mapred.IndexRecord;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.util.NativeCodeLoader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Hadoop reads zstd only through libhadoop, which Maven does not have, so zstd-jni is the reader.
 */
class ZstdTest {
  private static final int CHECKSUM = 4;

  private final JobConf conf = Confs.job(Text.class, Text.class, 3);

  @Test
  void whatThisHadoopCannotReadIsNotWritten() {
    assumeTrue(!NativeCodeLoader.isNativeCodeLoaded(), "libhadoop is missing");
    conf.setMapOutputCompressorClass(ZStandardCodec.class);
    assertThatThrownBy(() -> MapRun.spillway(conf))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("ZStandardCodec");
  }

  @ParameterizedTest
  @CsvSource({"3, 0", "3, 5", "1, 3000", "3, 3000", "12, 3000"})
  void eachSegmentIsAFrameOfStocksBytes(int level, int count, @TempDir File folder)
      throws Exception {
    Records records = CodecTest.prose(count, 2);
    try (MapRun stock = MapRun.stock(conf)) {
      MapOutput plain = stock.finish(records);
      conf.setMapOutputCompressorClass(ZStandardCodec.class);
      conf.setInt("io.compression.codec.zstd.level", level);
      MapOutput packed = writeWithoutAskingHadoop(records, folder);
      for (int partition = 0; partition < 3; partition++) {
        byte[] expected = checkedSegment(plain, partition);
        byte[] frame = checkedSegment(packed, partition);
        assertThat(packed.index.getIndex(partition).rawLength).isEqualTo(expected.length);
        assertThat(Zstd.findFrameCompressedSize(frame)).isEqualTo(frame.length);
        assertThat(Zstd.decompress(frame, expected.length)).isEqualTo(expected);
        assertThat(frame.length)
            .isLessThanOrEqualTo(Zstd.compress(expected, level).length * 105 / 100);
      }
    }
  }

  /** What NativeCollector.init does, less its look at the plan's obstacle. */
  private MapOutput writeWithoutAskingHadoop(Records records, File folder) throws Exception {
    StandaloneMapTask task = new StandaloneMapTask(conf, 0, folder);
    MapPlan plan =
        MapPlan.of(task.job, new Settings(task.job), TaskJvm.current(task.job, TaskType.MAP, 0));
    NativeLibrary.load();
    MapOutputCollector<Object, Object> collector = new NativeOutputBuffer<>(plan);
    collector.init(task.context());
    records.emit(collector::collect);
    collector.flush();
    collector.close();
    return new MapOutput(
        conf, new File(folder, "output/file.out"), new File(folder, "output/file.out.index"));
  }

  private byte[] checkedSegment(MapOutput output, int partition) throws IOException {
    IndexRecord segment = output.index.getIndex(partition);
    byte[] file = Files.readAllBytes(output.dataFile.toPath());
    InputStream stored =
        new ByteArrayInputStream(file, (int) segment.startOffset, (int) segment.partLength);
    byte[] contents = new byte[(int) segment.partLength - CHECKSUM];
    IOUtils.readFully(
        new IFileInputStream(stored, segment.partLength, conf), contents, 0, contents.length);
    return contents;
  }
}
