package io.spillway.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;

/** Seeded text whose words follow Zipf's law, the rare ones longer, as in English. */
final class ZipfText {
  /** 128 MB of dictionaries and manuals, split at spaces, has over a million distinct words. */
  private static final int VOCABULARY = 2_000_000;

  /** Each letter about as often as in English. */
  private static final String LETTERS =
      "eeeeeeeeeeeetttttttttaaaaaaaaoooooooiiiiiiinnnnnnnssssssrrrrrrhhhhhddddllllcccuuummwwffggyyppbvk";

  private ZipfText() {}

  /** Writes at least {@code bytes} of it under {@code folder}, unless that was done before. */
  static Path in(Path folder, long bytes) throws IOException {
    Path file = Files.createDirectories(folder).resolve("zipf-" + bytes + ".txt");
    if (Files.exists(file) && Files.size(file) >= bytes) {
      return file;
    }
    SplittableRandom random = new SplittableRandom(Mappers.SEED);
    StringBuilder line = new StringBuilder();
    try (Writer out = Files.newBufferedWriter(file, US_ASCII)) {
      for (long written = 0; written < bytes; written += line.length()) {
        line.setLength(0);
        while (line.length() < 64) {
          appendWord((int) Math.pow(VOCABULARY, random.nextDouble()), line);
        }
        line.setCharAt(line.length() - 1, '\n');
        out.append(line);
      }
    }
    return file;
  }

  private static void appendWord(int rank, StringBuilder line) {
    SplittableRandom spelling = new SplittableRandom(rank);
    int length = 1 + (int) (Math.log(rank) / 2) + spelling.nextInt(4);
    for (int i = 0; i < length; i++) {
      line.append(LETTERS.charAt(spelling.nextInt(LETTERS.length())));
    }
    line.append(' ');
  }
}
