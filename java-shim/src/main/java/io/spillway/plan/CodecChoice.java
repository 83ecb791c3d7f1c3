package io.spillway.plan;

import static org.apache.hadoop.fs.CommonConfigurationKeys.IO_COMPRESSION_CODEC_LZ4_BUFFERSIZE_DEFAULT;
import static org.apache.hadoop.fs.CommonConfigurationKeys.IO_COMPRESSION_CODEC_LZ4_BUFFERSIZE_KEY;
import static org.apache.hadoop.fs.CommonConfigurationKeys.IO_COMPRESSION_CODEC_LZ4_USELZ4HC_DEFAULT;
import static org.apache.hadoop.fs.CommonConfigurationKeys.IO_COMPRESSION_CODEC_LZ4_USELZ4HC_KEY;
import static org.apache.hadoop.fs.CommonConfigurationKeys.IO_COMPRESSION_CODEC_SNAPPY_BUFFERSIZE_DEFAULT;
import static org.apache.hadoop.fs.CommonConfigurationKeys.IO_COMPRESSION_CODEC_SNAPPY_BUFFERSIZE_KEY;

import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.io.compress.ZStandardCodec;
import org.apache.hadoop.io.compress.bzip2.Bzip2Factory;
import org.apache.hadoop.io.compress.zlib.ZlibCompressor.CompressionLevel;
import org.apache.hadoop.io.compress.zlib.ZlibCompressor.CompressionStrategy;
import org.apache.hadoop.io.compress.zlib.ZlibFactory;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.ReflectionUtils;

/** How the output is compressed, going by the codec's exact class. */
public final class CodecChoice extends Choice {
  /** The ordinals are the wire form; see {@code src/jvm/plan.rs}. */
  public enum Kind {
    NONE,
    SNAPPY,
    LZ4,
    ZLIB,
    GZIP,
    BZIP2,
    ZSTD,
    JAVA
  }

  private static final String PACKAGE = "org.apache.hadoop.io.compress.";

  /** Null if the output is not compressed. */
  public final CompressionCodec codec;

  public final Kind kind;

  /** For LZ4, whether to compress hard; for bzip2, the block size. */
  public final int level;

  public final int buffer;

  CodecChoice(JobConf job) {
    codec =
        job.getCompressMapOutput()
            ? ReflectionUtils.newInstance(job.getMapOutputCompressorClass(DefaultCodec.class), job)
            : null;
    String name = codec == null ? "none" : codec.getClass().getName();
    kind = codec == null ? Kind.NONE : kindOf(name, job);
    if (kind == Kind.SNAPPY || kind == Kind.LZ4 || kind == Kind.ZSTD) {
      try {
        // Hadoop reads these only with a library that it may lack.
        codec.createDecompressor().end();
      } catch (RuntimeException | LinkageError e) {
        obstacle = name + " cannot be read here: " + e;
      }
    }
    boolean deflate = kind == Kind.ZLIB || kind == Kind.GZIP;
    level = deflate ? deflateLevel(job) : otherLevel(job);
    buffer = buffer(job);

    description =
        name + (kind == Kind.NONE ? "" : kind == Kind.JAVA ? " is called back" : " runs natively");
    if (deflate || kind == Kind.BZIP2 || kind == Kind.JAVA) {
      advice = "Lz4Codec and SnappyCodec compress several times faster";
    }
  }

  private static Kind kindOf(String name, JobConf job) {
    switch (name) {
      case PACKAGE + "SnappyCodec":
        return Kind.SNAPPY;
      case PACKAGE + "Lz4Codec":
        return Kind.LZ4;
      case PACKAGE + "DefaultCodec":
      case PACKAGE + "DeflateCodec":
        return hasUsualStrategy(job) ? Kind.ZLIB : Kind.JAVA;
      case PACKAGE + "GzipCodec":
        return hasUsualStrategy(job) ? Kind.GZIP : Kind.JAVA;
      case PACKAGE + "BZip2Codec":
        return Kind.BZIP2;
      case PACKAGE + "ZStandardCodec":
        return Kind.ZSTD;
      default:
        return Kind.JAVA;
    }
  }

  /** The native compressor has no other. */
  private static boolean hasUsualStrategy(JobConf job) {
    return ZlibFactory.getCompressionStrategy(job) == CompressionStrategy.DEFAULT_STRATEGY;
  }

  @SuppressWarnings("EnumOrdinal") // Hadoop keeps the number private; the constants run 0 to 9.
  private static int deflateLevel(JobConf job) {
    CompressionLevel level = ZlibFactory.getCompressionLevel(job);
    return level == CompressionLevel.DEFAULT_COMPRESSION ? 6 : level.ordinal();
  }

  private int otherLevel(JobConf job) {
    if (kind == Kind.LZ4) {
      boolean high =
          job.getBoolean(
              IO_COMPRESSION_CODEC_LZ4_USELZ4HC_KEY, IO_COMPRESSION_CODEC_LZ4_USELZ4HC_DEFAULT);
      return high ? 1 : 0;
    }
    if (kind == Kind.BZIP2) {
      return Bzip2Factory.getBlockSize(job);
    }
    return kind == Kind.ZSTD ? ZStandardCodec.getCompressionLevel(job) : 0;
  }

  private int buffer(JobConf job) {
    if (kind == Kind.SNAPPY) {
      return job.getInt(
          IO_COMPRESSION_CODEC_SNAPPY_BUFFERSIZE_KEY,
          IO_COMPRESSION_CODEC_SNAPPY_BUFFERSIZE_DEFAULT);
    }
    return kind == Kind.LZ4
        ? job.getInt(
            IO_COMPRESSION_CODEC_LZ4_BUFFERSIZE_KEY, IO_COMPRESSION_CODEC_LZ4_BUFFERSIZE_DEFAULT)
        : 0;
  }
}
