package io.spillway.tools;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.SplittableRandom;

/** Text for the demo and the benchmarks: made-up words, as unevenly frequent as real ones. */
public final class SampleText {
  private static final int VOCABULARY = 1_000_000;
  private static final int WORDS_PER_LINE = 12;
  private static final String LETTERS = "eeeeeetttttaaaaoooiiinnnssshhhrrrddllcumwfgypbvk";

  private SampleText() {}

  /** Takes a new file's name and its size in megabytes. */
  public static void main(String[] args) throws IOException {
    write(Paths.get(args[0]), Long.parseLong(args[1]) << 20);
  }

  /** Writes at least {@code bytes} to a new file, the same each time. */
  public static void write(Path file, long bytes) throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    byte[][] words = new byte[VOCABULARY][];
    for (int rank = 1; rank < VOCABULARY; rank++) {
      // Frequent words are short.
      words[rank] = new byte[2 + (int) (0.5 * Math.log(rank)) + random.nextInt(3)];
      for (int i = 0; i < words[rank].length; i++) {
        words[rank][i] = (byte) LETTERS.charAt(random.nextInt(LETTERS.length()));
      }
    }
    long left = bytes;
    try (OutputStream out =
        new BufferedOutputStream(
            Files.newOutputStream(file, StandardOpenOption.CREATE_NEW), 1 << 16)) {
      while (left > 0) {
        for (int i = 1; i <= WORDS_PER_LINE; i++) {
          // Zipf's law: the logarithm of a word's rank is uniform.
          byte[] word = words[(int) Math.pow(VOCABULARY, random.nextDouble())];
          out.write(word);
          out.write(i == WORDS_PER_LINE ? '\n' : ' ');
          left -= word.length + 1;
        }
      }
    }
  }
}
