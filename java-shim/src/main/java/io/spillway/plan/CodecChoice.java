package io.spillway.plan;

import static org.apache.hadoop.fs.CommonConfigurationKeys.IO_COMPRESSION_CODEC_LZ4_BUFFERSIZE_DEFAULT;
import static org.apache.hadoop.fs.CommonConfigurationKeys.IO_COMPRESSION_CODEC_LZ4_BUFFERSIZE_KEY;
import static org.apache.hadoop.fs.CommonConfigurationKeys.IO_COMPRESSION_CODEC_LZ4_USELZ4HC_DEFAULT;
import static org.apache.hadoop.fs.CommonConfigurationKeys.IO_COMPRESSION_CODEC_LZ4_USELZ4HC_KEY;
import static org.apache.hadoop.fs.CommonConfigurationKeys.IO_COMPRESSION_CODEC_SNAPPY_BUFFERSIZE_DEFAULT;
import static org.apache.hadoop.fs.CommonConfigurationKeys.IO_COMPRESSION_CODEC_SNAPPY_BUFFERSIZE_KEY;

import io.spillway.codec.CodecSpec;
import io.spillway.codec.CodecSpec.Kind;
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
  private static final String PACKAGE = "org.apache.hadoop.io.compress.";

  /** Null if the output is not compressed. */
  public final CompressionCodec codec;

  public final CodecSpec spec;

  public CodecChoice(JobConf job) {
    codec =
        job.getCompressMapOutput()
            ? ReflectionUtils.newInstance(job.getMapOutputCompressorClass(DefaultCodec.class), job)
            : null;
    String name = codec == null ? "none" : codec.getClass().getName();
    spec = codec == null ? CodecSpec.none() : specOf(name, job);
    Kind kind = spec.kind;
    if (kind == Kind.SNAPPY || kind == Kind.LZ4 || kind == Kind.ZSTD) {
      try {
        // Hadoop reads these only with a library that it may lack.
        codec.createDecompressor().end();
      } catch (RuntimeException | LinkageError e) {
        obstacle = name + " cannot be read here: " + e;
      }
    }
    description =
        name
            + (kind == Kind.NONE
                ? ""
                : kind == Kind.CALLBACK ? " is called back" : " runs natively");
    if (kind == Kind.DEFLATE || kind == Kind.BZIP2 || kind == Kind.CALLBACK) {
      advice = "Lz4Codec and SnappyCodec compress several times faster";
    }
  }

  private static CodecSpec specOf(String name, JobConf job) {
    switch (name) {
      case PACKAGE + "SnappyCodec":
        return CodecSpec.snappy(
            job.getInt(
                IO_COMPRESSION_CODEC_SNAPPY_BUFFERSIZE_KEY,
                IO_COMPRESSION_CODEC_SNAPPY_BUFFERSIZE_DEFAULT));
      case PACKAGE + "Lz4Codec":
        return CodecSpec.lz4(
            job.getInt(
                IO_COMPRESSION_CODEC_LZ4_BUFFERSIZE_KEY,
                IO_COMPRESSION_CODEC_LZ4_BUFFERSIZE_DEFAULT),
            job.getBoolean(
                IO_COMPRESSION_CODEC_LZ4_USELZ4HC_KEY, IO_COMPRESSION_CODEC_LZ4_USELZ4HC_DEFAULT));
      case PACKAGE + "DefaultCodec":
      case PACKAGE + "DeflateCodec":
      case PACKAGE + "GzipCodec":
        return hasUsualStrategy(job)
            ? CodecSpec.deflate(name.endsWith("GzipCodec"), deflateLevel(job))
            : CodecSpec.callback();
      case PACKAGE + "BZip2Codec":
        return CodecSpec.bzip2(Math.max(1, Bzip2Factory.getBlockSize(job)));
      case PACKAGE + "ZStandardCodec":
        return CodecSpec.zstd(ZStandardCodec.getCompressionLevel(job));
      default:
        return CodecSpec.callback();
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
}
