package io.spillway.tools.diff;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.commons.lang3.StringUtils.repeat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.tools.cli.Texts;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.SequenceFile.CompressionType;
import org.apache.hadoop.io.SequenceFile.Writer;
import org.apache.hadoop.io.Text;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class OutputDiffTest {
  private static final Configuration CONF = new Configuration();

  @TempDir File folder;

  private void write(String name, String text) throws IOException {
    try (OutputStream file = FileUtils.openOutputStream(new File(folder, name));
        OutputStream out = name.endsWith(".gz") ? new GZIPOutputStream(file) : file) {
      out.write(text.getBytes(UTF_8));
    }
  }

  private Path path(String name) {
    return new Path(new File(folder, name).toURI());
  }

  private OutputDiff diff() throws Exception {
    return OutputDiff.of(path("a"), path("b"), CONF, percent -> {});
  }

  private OutputDiff diff(String expected, String actual) throws Exception {
    write("a/part", expected);
    write("b/part", actual);
    return diff();
  }

  @Test
  void ignoresMarkersAndLooksIntoSubfolders() throws Exception {
    write("a/_SUCCESS", "1");
    write("a/x/part", "k\n");
    write("b/x/part", "k\n");
    assertThat(diff().verdict).isEqualTo(Verdict.IDENTICAL);
    write("b/x/part", "j\n");
    assertThat(diff().first.file).isEqualTo("x/part");
  }

  @Test
  void tellsTiesFromKeysOutOfOrder() throws Exception {
    OutputDiff ties = diff("a\t1\nb\t1\nb\t2\n", "a\t1\nb\t2\nb\t1\n");
    assertThat(ties.verdict).isEqualTo(Verdict.REORDERED);
    assertThat(ties.keysMoved).isFalse();
    assertThat(ties.first.record).isEqualTo(2);
    assertThat(diff("a\t1\nb\t1\n", "b\t1\na\t1\n").keysMoved).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a\t2\nb\t1\n",
        "a\t1\n",
        "a\t1\nb\t2",
        "a\t1\nb\t2\n\n",
        "a\t1\r\nb\t2\n",
        "a\t1\nb\t2\nb\t2\nb\t2\n",
        ""
      })
  void anyChangeOfTheRecordsIsADifference(String actual) throws Exception {
    OutputDiff diff = diff("a\t1\nb\t2\n", actual);
    assertThat(diff.verdict).isEqualTo(Verdict.DIFFERENT);
    assertThat(diff.unmatched).isNotNull();
  }

  @Test
  void findsTheOneChangedRecordAmongShuffledOnes() throws Exception {
    List<String> lines = new ArrayList<>();
    for (int i = 1; i <= 200_000; i++) {
      lines.add("line " + i + "\n");
    }
    write("a/part.gz", String.join("", lines));
    lines.set(150_000 - 1, "changed\n");
    Collections.shuffle(lines, new Random(1));
    write("b/part.gz", String.join("", lines));

    OutputDiff diff = diff();
    assertThat(diff.first.record).isEqualTo(1);
    assertThat(diff.unmatched.record).isEqualTo(150_000);
    assertThat(diff.unmatched.expected).isEqualTo("line 150000");
  }

  @ParameterizedTest
  @ValueSource(ints = {-2, -1, 0, 1, LineRecords.BUFFER_BYTES - 1, 3 * LineRecords.BUFFER_BYTES})
  void comparesLinesOfAnyLengthToTheirEnd(int beyondBuffer) throws Exception {
    String line = repeat('x', LineRecords.BUFFER_BYTES + beyondBuffer);
    assertThat(diff("a\n" + line + "\n", line + "\na\n").verdict).isEqualTo(Verdict.REORDERED);
    OutputDiff diff = diff(line + "1\n", line + "2\n");
    assertThat(diff.verdict).isEqualTo(Verdict.DIFFERENT);
    assertThat(diff.first.expected.length()).isLessThan(200);
  }

  @Test
  void showsThePartOfALongRecordThatDiffers() throws Exception {
    String start = repeat('x', 5000);
    assertThat(diff(start + "one\n", start + "two\n").first.actual)
        .startsWith("...")
        .endsWith("two");
  }

  @Test
  void aRecordInAnotherPartitionIsADifference() throws Exception {
    write("a/other", "k\n");
    write("b/other", "");
    OutputDiff diff = diff("", "k\n");
    assertThat(diff.verdict).isEqualTo(Verdict.DIFFERENT);
    assertThat(diff.movedBetweenFiles).isTrue();
  }

  @Test
  void aMissingFileIsADifference() throws Exception {
    write("b/extra", "");
    OutputDiff diff = diff("k\n", "k\n");
    assertThat(diff.verdict).isEqualTo(Verdict.DIFFERENT);
    assertThat(diff.first.file).isEqualTo("extra");
  }

  @Test
  void filesWithGeneratedNamesMustTogetherHoldTheSameRecords() throws Exception {
    write("a/x1", "k\n");
    write("a/x2", "l\n");
    write("b/y1", "l\nk\n");
    assertThat(diff().verdict).isEqualTo(Verdict.IDENTICAL);
    assertThat(diff().incomparable).contains("names differ", "x1", "y1");

    write("b/y1", "l\nj\n");
    assertThat(diff().verdict).isEqualTo(Verdict.DIFFERENT);
    assertThat(diff().first.actual).isEqualTo("2 records in 1 file, such as y1");
  }

  @Test
  void aBinaryFileWithAGeneratedNameHidesNoTextFile() throws Exception {
    FileUtils.writeByteArrayToFile(new File(folder, "a/1/model"), new byte[] {0, -1, 1});
    FileUtils.writeByteArrayToFile(new File(folder, "b/2/model"), new byte[] {0, -1, 2});
    write("a/1/results", "k\n");
    write("b/2/results", "k\n");
    assertThat(diff().verdict).isEqualTo(Verdict.IDENTICAL);
    assertThat(diff().unread).isTrue();

    write("b/2/results", "l\n");
    assertThat(diff().verdict).isEqualTo(Verdict.DIFFERENT);
  }

  @Test
  void anExcerptThatCutsAnEmojiCanStillBeEncoded() throws Exception {
    String smiles = String.join("", Collections.nCopies(100, "\uD83D\uDE00"));
    write("a/part", "a" + smiles + "\n");
    write("b/part", "b" + smiles + "\n");
    String shown = Texts.printable(diff().first.actual);
    assertThat(shown).startsWith("b\uD83D\uDE00").endsWith("\\ud83d...");
    assertThat(UTF_8.newEncoder().canEncode(shown)).isTrue();
  }

  @Test
  void anUnknownBinaryFormatIsNotJudgedButOddTextIs() throws Exception {
    for (String side : new String[] {"a", "b"}) {
      FileUtils.write(new File(folder, side + "/part"), "\0\u00ff" + side, "ISO-8859-1");
    }
    assertThat(diff().incomparable).contains("part holds other bytes");
    assertThat(diff().first).isNull();

    for (String side : new String[] {"a", "b"}) {
      FileUtils.write(new File(folder, side + "/part"), "caf\u00e9 " + side, "ISO-8859-1");
    }
    assertThat(diff().verdict).isEqualTo(Verdict.DIFFERENT);
    assertThat(diff("\0\u00e9 a\n", "\0\u00e9 b\n").verdict).isEqualTo(Verdict.DIFFERENT);
  }

  @ParameterizedTest
  @ValueSource(strings = {"null", "deflate"})
  void comparesAvroFilesByTheirRecords(String codec) throws Exception {
    writeAvro("a", codec, 1, 2, 3);
    writeAvro("b", codec, 1, 2, 3);
    assertThat(diff().verdict).isEqualTo(Verdict.IDENTICAL);
    assertThat(diff().incomparable).isNull();

    writeAvro("b", codec, 1, 3, 2);
    assertThat(diff().verdict).isEqualTo(Verdict.REORDERED);
    assertThat(diff().keysMoved).isFalse();

    writeAvro("b", codec, 1, 2, 4);
    assertThat(diff().verdict).isEqualTo(Verdict.DIFFERENT);
    assertThat(diff().first.actual).isEqualTo("{\"key\": \"k\", \"value\": 4}");
  }

  private void writeAvro(String side, String codec, int... values) throws IOException {
    Schema schema =
        SchemaBuilder.record("R").fields().requiredString("key").requiredInt("value").endRecord();
    try (DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>())) {
      writer.setCodec(CodecFactory.fromString(codec));
      writer.create(schema, FileUtils.openOutputStream(new File(folder, side + "/part.avro")));
      for (int value : values) {
        writer.append(new GenericRecordBuilder(schema).set("key", "k").set("value", value).build());
      }
    }
  }

  @Test
  void namesAFileThatCannotBeRead() throws Exception {
    write("a/part.gz", "k\n");
    FileUtils.write(new File(folder, "b/part.gz"), "this is not gzip", UTF_8);
    assertThatThrownBy(this::diff).hasMessage("cannot read part.gz");
  }

  @ParameterizedTest
  @EnumSource(CompressionType.class)
  void comparesSequenceFilesByTheirRecords(CompressionType compression) throws Exception {
    writeSequence("a/part", compression, -1);
    writeSequence("b/part", compression, -1);
    assertThat(diff().verdict).isEqualTo(Verdict.IDENTICAL);

    writeSequence("b/part", compression, 1234);
    OutputDiff diff = diff();
    assertThat(diff.verdict).isEqualTo(Verdict.DIFFERENT);
    assertThat(diff.first.expected).isEqualTo("key 1234\t1234");
    assertThat(diff.first.actual).isEqualTo("key 1234\t0");
  }

  @Test
  void readsASequenceFileWhoseClassesAreMissing() throws Exception {
    for (String side : new String[] {"a", "b"}) {
      writeSequence("source", CompressionType.NONE, side.equals("a") ? -1 : 7);
      String bytes = FileUtils.readFileToString(new File(folder, "source"), "ISO-8859-1");
      FileUtils.write(
          new File(folder, side + "/part"),
          bytes.replace("IntWritable", "OwnWritable"),
          "ISO-8859-1");
    }
    assertThat(diff().first.expected).isEqualTo("key 7\t00 00 00 07");
  }

  private void writeSequence(String name, CompressionType compression, int zeroed)
      throws IOException {
    try (Writer writer =
        SequenceFile.createWriter(
            CONF,
            Writer.file(path(name)),
            Writer.keyClass(Text.class),
            Writer.valueClass(IntWritable.class),
            Writer.compression(compression))) {
      for (int i = 0; i < 2000; i++) {
        writer.append(new Text("key " + i), new IntWritable(i == zeroed ? 0 : i));
      }
    }
  }
}
