package io.spillway.codec;

/** The twin of Rust's {@code Codec}. Each kind has only the fields that its factory sets. */
public final class CodecSpec {
  public enum Kind {
    NONE,
    SNAPPY,
    LZ4,
    DEFLATE,
    BZIP2,
    ZSTD,
    CALLBACK
  }

  public final Kind kind;

  Integer buffer;
  Boolean high;
  Boolean gzip;
  Integer level;
  Integer blockSize;

  private CodecSpec(Kind kind) {
    this.kind = kind;
  }

  public static CodecSpec none() {
    return new CodecSpec(Kind.NONE);
  }

  public static CodecSpec callback() {
    return new CodecSpec(Kind.CALLBACK);
  }

  public static CodecSpec snappy(int buffer) {
    CodecSpec spec = new CodecSpec(Kind.SNAPPY);
    spec.buffer = buffer;
    return spec;
  }

  public static CodecSpec lz4(int buffer, boolean high) {
    CodecSpec spec = new CodecSpec(Kind.LZ4);
    spec.buffer = buffer;
    spec.high = high;
    return spec;
  }

  public static CodecSpec deflate(boolean gzip, int level) {
    CodecSpec spec = new CodecSpec(Kind.DEFLATE);
    spec.gzip = gzip;
    spec.level = level;
    return spec;
  }

  public static CodecSpec bzip2(int blockSize) {
    CodecSpec spec = new CodecSpec(Kind.BZIP2);
    spec.blockSize = blockSize;
    return spec;
  }

  public static CodecSpec zstd(int level) {
    CodecSpec spec = new CodecSpec(Kind.ZSTD);
    spec.level = level;
    return spec;
  }
}
