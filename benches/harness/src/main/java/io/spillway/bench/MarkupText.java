package io.spillway.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;

/**
 * The default text for word count: made-up words, as unevenly frequent as real ones, some inside
 * tags and links. Those make long tokens that share their first bytes and seldom repeat.
 */
final class MarkupText {
  /** More is not made, since a workload starts its text again when it runs out. */
  private static final long MOST_BYTES = 128_000_000;

  private static final int VOCABULARY = 300_000;
  private static final int LINKED_PAGES = 500;
  private static final int LINE_LENGTH = 90;
  private static final String LETTERS = "eeeeeetttttaaaaoooiiinnnssshhhrrrddllcumwfgypbvk";

  private final SplittableRandom random = new SplittableRandom(1);
  private final String[] words = new String[VOCABULARY];

  private MarkupText() {
    for (int rank = 1; rank < VOCABULARY; rank++) {
      // Frequent words are short.
      char[] word = new char[2 + (int) (0.5 * Math.log(rank)) + random.nextInt(3)];
      for (int i = 0; i < word.length; i++) {
        word[i] = LETTERS.charAt(random.nextInt(LETTERS.length()));
      }
      words[rank] = new String(word);
    }
  }

  /** Returns a file of the text, which is kept for later runs. */
  static Path inFolder(Path folder, long bytesWanted) throws IOException {
    long bytes = Math.min(bytesWanted, MOST_BYTES);
    Path file = Files.createDirectories(folder).resolve("markup.txt");
    if (!Files.exists(file) || Files.size(file) < bytes) {
      Path partial = folder.resolve("markup.partial");
      try (Writer out = Files.newBufferedWriter(partial, US_ASCII)) {
        new MarkupText().write(out, bytes);
      }
      Files.move(partial, file, REPLACE_EXISTING);
    }
    return file;
  }

  private void write(Writer out, long bytes) throws IOException {
    StringBuilder line = new StringBuilder();
    for (long written = 0; written < bytes; written += line.length()) {
      line.setLength(0);
      while (line.length() < LINE_LENGTH) {
        line.append(token()).append(' ');
      }
      out.append(line.append('\n'));
    }
  }

  private String token() {
    String word = word(VOCABULARY);
    int percentile = random.nextInt(100);
    if (percentile < 2) {
      return "<a href=\"../library/" + word(LINKED_PAGES) + ".html#" + word + "\">" + word + "</a>";
    } else if (percentile < 6) {
      return "<span class=\"pre\">" + word + "</span>";
    }
    return percentile < 16 ? word + (percentile % 2 == 0 ? ',' : '.') : word;
  }

  /** Zipf's law: the logarithm of a word's rank is uniform. */
  private String word(int amongFirst) {
    return words[(int) Math.pow(amongFirst, random.nextDouble())];
  }
}
