package io.spillway.record;

/** The sizes, in bytes, of what follows the records in a segment of map output. */
public final class Segments {
  /** Two lengths of -1. It is compressed with the records, and counts in the raw length. */
  public static final int END_MARKER = 2;

  /** A CRC-32 of the stored bytes. */
  public static final int CHECKSUM = 4;

  private Segments() {}
}
