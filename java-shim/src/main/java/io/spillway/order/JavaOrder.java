package io.spillway.order;

import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.io.RawComparator;

/**
 * Applies the job's comparator to batches of keys. A comparator that is no total order changes the
 * result's order, never its contents or its cost.
 *
 * <p>Rust asks for a {@link KeyBatch}, fills it, and calls {@link #compareNeighbours}, {@link
 * #sort()} or {@link #feedMerge}. Each returns the number of its {@link #results}.
 */
public final class JavaOrder {
  private final KeyBatch batch = new KeyBatch();
  private int[] results = new int[1024];
  private int[] spare = {};

  /** Apart from the merge's, whose keys stay loaded between calls. */
  private final KeySlots batchSlots;

  private final KeySlots mergeSlots;

  /** For each source of the merge: its keys, and the index of the one that is loaded. */
  private KeyBatch[] sources = {};

  private int[] next;

  /** The winner, then the loser of each match; match {@code n} feeds match {@code n / 2}. */
  private int[] tree;

  private int fed;

  public JavaOrder(RawComparator<?> comparator) {
    batchSlots = KeySlots.of(comparator);
    mergeSlots = KeySlots.of(comparator);
  }

  KeyBatch keyBatch(boolean forMerge, int size, int count) {
    return (forMerge ? sources[hungrySource()] : batch).reserve(size, count);
  }

  int compareNeighbours() throws IOException {
    reserveResults(batch.count);
    batchSlots.reserve(2);
    batchSlots.load(0, batch, 0);
    for (int i = 1; i < batch.count; i++) {
      batchSlots.load(i & 1, batch, i);
      results[i - 1] = batchSlots.compare(~i & 1, i & 1);
    }
    return batch.count - 1;
  }

  /** A merge sort: it is stable, and makes fewer comparisons than any other common sort. */
  int sort() throws IOException {
    reserveResults(batch.count);
    if (spare.length < batch.count) {
      spare = new int[results.length];
    }
    batchSlots.reserve(batch.count);
    for (int i = 0; i < batch.count; i++) {
      batchSlots.load(i, batch, i);
      results[i] = i;
      spare[i] = i;
    }
    sort(spare, results, 0, batch.count);
    return batch.count;
  }

  /** Both arrays start out equal in this range. */
  private void sort(int[] spare, int[] order, int start, int end) {
    if (end - start < 2) {
      return;
    }
    int middle = (start + end) >>> 1;
    sort(order, spare, start, middle);
    sort(order, spare, middle, end);
    for (int out = start, left = start, right = middle; out < end; out++) {
      boolean takeLeft =
          right == end || (left < middle && batchSlots.compare(spare[left], spare[right]) <= 0);
      order[out] = spare[takeLeft ? left++ : right++];
    }
  }

  void startMerge(int count) {
    sources = Arrays.copyOf(sources, count);
    for (int source = 0; source < count; source++) {
      if (sources[source] == null) {
        sources[source] = new KeyBatch();
      }
    }
    next = new int[count];
    tree = new int[count];
    fed = 0;
    mergeSlots.reserve(count);
  }

  /** See {@code feed_merge} in {@code src/host.rs}. */
  int feedMerge() throws IOException {
    int source = hungrySource();
    boolean starting = fed < tree.length;
    next[source] = 0;
    loadNext(source);
    if (starting && ++fed < tree.length) {
      return 0;
    }
    int winner = starting ? play(1) : replay(source);
    int count = 0;
    while (hasKey(winner)) {
      reserveResults(count + 1);
      results[count++] = winner;
      next[winner]++;
      if (!loadNext(winner)) {
        break;
      }
      winner = replay(winner);
    }
    tree[0] = winner;
    return count;
  }

  private int hungrySource() {
    return fed < tree.length ? fed : tree[0];
  }

  private void reserveResults(int count) {
    if (count > results.length) {
      results = Arrays.copyOf(results, Math.max(count, 2 * results.length));
    }
  }

  private boolean hasKey(int source) {
    return next[source] < sources[source].count;
  }

  private boolean loadNext(int source) throws IOException {
    if (hasKey(source)) {
      mergeSlots.load(source, sources[source], next[source]);
    }
    return hasKey(source);
  }

  /** Plays a match and all that lead to it, and returns its winner. */
  private int play(int match) {
    if (match >= tree.length) {
      return match - tree.length;
    }
    tree[match] = play(2 * match);
    return challenge(match, play(2 * match + 1));
  }

  private int replay(int source) {
    int winner = source;
    for (int match = (tree.length + source) / 2; match > 0; match /= 2) {
      winner = challenge(match, winner);
    }
    return winner;
  }

  /** Leaves the loser in the match. Among equal keys the earlier source wins. */
  private int challenge(int match, int source) {
    int earlier = Math.min(source, tree[match]);
    int later = Math.max(source, tree[match]);
    boolean earlierWins =
        !hasKey(later) || (hasKey(earlier) && mergeSlots.compare(earlier, later) <= 0);
    tree[match] = earlierWins ? later : earlier;
    return earlierWins ? earlier : later;
  }
}
