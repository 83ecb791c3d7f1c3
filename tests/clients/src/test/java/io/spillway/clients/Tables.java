package io.spillway.clients;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;

/**
 * The input of every job, as tab-separated text: {@code visits} (id, visitor, page, country, time,
 * cents) and {@code visitors} (visitor, name, age). One country in twenty is missing.
 */
final class Tables {
  private static final int VISITS_PER_SCALE = 50_000;
  private static final int FILES = 2;

  final Path visits;
  final Path visitors;

  Tables(Path folder) {
    visits = folder.resolve("visits");
    visitors = folder.resolve("visitors");
  }

  void write(int scale) throws IOException {
    Random random = new Random(1);
    int visitCount = VISITS_PER_SCALE * scale;
    int visitorCount = visitCount / 10;
    for (int file = 0; file < FILES; file++) {
      try (Writer out = create(visits, file)) {
        for (int id = file; id < visitCount; id += FILES) {
          int page = (int) Math.pow(visitCount / 4.0, random.nextDouble());
          row(
              out,
              id,
              random.nextInt(visitorCount),
              "/" + word(new Random(page % 50), 6) + "/" + Integer.toString(page * 7919, 36),
              random.nextInt(20) == 0 ? "" : word(random, 2),
              1_700_000_000_000L + random.nextInt(Integer.MAX_VALUE),
              random.nextInt(10_000) - 500);
        }
      }
    }
    try (Writer out = create(visitors, 0)) {
      for (int visitor = 0; visitor < visitorCount; visitor++) {
        row(out, visitor, word(random, 3 + random.nextInt(9)), 18 + random.nextInt(70));
      }
    }
  }

  private static Writer create(Path table, int file) throws IOException {
    return Files.newBufferedWriter(Files.createDirectories(table).resolve("part" + file));
  }

  private static void row(Writer out, Object... columns) throws IOException {
    for (int i = 0; i < columns.length; i++) {
      out.write(columns[i] + (i + 1 < columns.length ? "\t" : "\n"));
    }
  }

  private static String word(Random random, int length) {
    StringBuilder word = new StringBuilder();
    random.ints(length, 'a', 'z' + 1).forEach(word::appendCodePoint);
    return word.toString();
  }
}
