package io.spillway.order;

import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.io.RawComparator;

/**
 * Applies the job's comparator to batches of keys, each given as bytes and the end of every key. A
 * comparator that is no total order changes the result's order, never its contents or its cost.
 */
public final class JavaOrder {
  private static final int[] NONE = {};

  /** Apart from the merge's, whose keys stay loaded between calls. */
  private final KeySlots batchSlots;

  private final KeySlots mergeSlots;

  /** For each source of the merge: its keys, and the index of the one that is loaded. */
  private byte[][] sourceKeys;

  private int[][] sourceEnds;
  private int[] next;

  /** The winner, then the loser of each match; match {@code n} feeds match {@code n / 2}. */
  private int[] tree;

  private int fed;
  private int[] picks = new int[1024];

  public JavaOrder(RawComparator<?> comparator) {
    batchSlots = KeySlots.of(comparator);
    mergeSlots = KeySlots.of(comparator);
  }

  public int[] compareNeighbours(byte[] keys, int[] ends) throws IOException {
    int[] signs = new int[ends.length - 1];
    batchSlots.reserve(2);
    batchSlots.load(0, keys, ends, 0);
    for (int i = 1; i < ends.length; i++) {
      batchSlots.load(i & 1, keys, ends, i);
      signs[i - 1] = batchSlots.compare(~i & 1, i & 1);
    }
    return signs;
  }

  /** A merge sort: it is stable, and makes fewer comparisons than any other common sort. */
  public int[] sort(byte[] keys, int[] ends) throws IOException {
    int[] order = new int[ends.length];
    batchSlots.reserve(order.length);
    for (int i = 0; i < order.length; i++) {
      batchSlots.load(i, keys, ends, i);
      order[i] = i;
    }
    sort(order.clone(), order, 0, order.length);
    return order;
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

  public void startMerge(int sources) {
    sourceKeys = new byte[sources][];
    sourceEnds = new int[sources][];
    next = new int[sources];
    tree = new int[sources];
    fed = 0;
    mergeSlots.reserve(sources);
  }

  /** See {@code feed_merge} in {@code src/host.rs}. */
  public int[] feedMerge(byte[] keys, int[] ends) throws IOException {
    boolean starting = fed < tree.length;
    int source = starting ? fed++ : tree[0];
    sourceKeys[source] = keys;
    sourceEnds[source] = ends;
    next[source] = 0;
    loadNext(source);
    if (fed < tree.length) {
      return NONE;
    }
    int winner = starting ? play(1) : replay(source);
    int count = 0;
    while (hasKey(winner)) {
      if (count == picks.length) {
        picks = Arrays.copyOf(picks, 2 * count);
      }
      picks[count++] = winner;
      next[winner]++;
      if (!loadNext(winner)) {
        break;
      }
      winner = replay(winner);
    }
    tree[0] = winner;
    return Arrays.copyOf(picks, count);
  }

  private boolean hasKey(int source) {
    return next[source] < sourceEnds[source].length;
  }

  private boolean loadNext(int source) throws IOException {
    if (hasKey(source)) {
      mergeSlots.load(source, sourceKeys[source], sourceEnds[source], next[source]);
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
