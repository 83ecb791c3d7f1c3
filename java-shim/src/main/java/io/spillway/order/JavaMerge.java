package io.spillway.order;

import java.util.Arrays;
import org.apache.hadoop.io.RawComparator;

/**
 * A tournament over sources whose keys come in batches. What it picks cannot be taken back, so it
 * only ever calls the comparator as stock does.
 */
final class JavaMerge extends KeyWork {
  /** No source can be picked until the hungry one has been fed. */
  private static final int NONE = -1;

  /**
   * Where stock would only have sorted, both keys of a comparison lie in one array, and some
   * comparators rely on that. So batches share one, as far as they fit this much of it.
   */
  private static final int SHARED_BYTES = 2 << 20;

  /**
   * Ties are looked for when a source has won this often in a row, and twice as often, and so on.
   */
  private static final int FIRST_STREAK = 4;

  private final RawComparator<?> comparator;
  private final byte[] shared = new byte[2 * SHARED_BYTES];

  /** For each source: its keys, and the index of the one that is in the tournament. */
  private KeyBatch[] sources = {};

  private int[] next;

  /** The winner, then the loser of each match; match {@code n} feeds match {@code n / 2}. */
  private int[] tree;

  volatile boolean isRunning;

  private int fed;
  private int streak;
  private boolean amongTies;

  JavaMerge(RawComparator<?> comparator) {
    this.comparator = comparator;
  }

  void start(int count) {
    sources = Arrays.copyOf(sources, count);
    for (int source = 0; source < count; source++) {
      if (sources[source] == null) {
        sources[source] = new KeyBatch();
      }
    }
    next = new int[count];
    tree = new int[count];
    fed = 0;
    isRunning = true;
  }

  void end() {
    isRunning = false;
  }

  /** Room for the hungry source's next keys. */
  @Override
  KeyBatch keyBatch(int size, int count) {
    int source = hungrySource();
    int share = SHARED_BYTES / tree.length;
    return size <= share
        ? sources[source].reserveIn(shared, source * share, count)
        : sources[source].reserve(size, count, false);
  }

  int feed() {
    int count = 0;
    for (int source = firstPick(); source != NONE; source = nextPick()) {
      reserveResults(count + 1);
      results[count++] = source;
    }
    return count;
  }

  /** The source of the least key, now that the hungry one has been fed. */
  private int firstPick() {
    int source = hungrySource();
    boolean starting = fed < tree.length;
    next[source] = 0;
    if (starting && ++fed < tree.length) {
      return NONE;
    }
    tree[0] = starting ? play(1) : replay(source);
    if (starting || tree[0] != source) {
      streak = 0;
      amongTies = false;
    }
    return hasKey(tree[0]) ? tree[0] : NONE;
  }

  /** The same, after the key of the last pick has been taken. */
  private int nextPick() {
    int source = tree[0];
    int key = ++next[source];
    if (!hasKey(source)) {
      return NONE;
    }
    // A key that ties with the winner wins the same matches.
    streak++;
    if (amongTies || (streak >= FIRST_STREAK && Integer.bitCount(streak) == 1)) {
      amongTies = sources[source].compare(comparator, key - 1, sources[source], key) == 0;
    }
    if (!amongTies) {
      tree[0] = replay(source);
      streak = tree[0] == source ? streak : 0;
    }
    return tree[0];
  }

  private int hungrySource() {
    return fed < tree.length ? fed : tree[0];
  }

  private boolean hasKey(int source) {
    return next[source] < sources[source].count;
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
    boolean earlierWins = !hasKey(later) || (hasKey(earlier) && compare(earlier, later) <= 0);
    tree[match] = earlierWins ? later : earlier;
    return earlierWins ? earlier : later;
  }

  private int compare(int left, int right) {
    return sources[left].compare(comparator, next[left], sources[right], next[right]);
  }
}
