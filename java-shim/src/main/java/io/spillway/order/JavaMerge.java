package io.spillway.order;

import java.io.IOException;
import java.util.Arrays;

/** One merge of keys by the job's comparator: a loser tree over a batch from each source. */
final class JavaMerge extends KeyWork {
  private final JavaOrder owner;
  private final KeySlots slots;

  /** For each source: its keys, and the index of the one that is loaded. */
  private KeyBatch[] sources = {};

  private int[] next;

  /** The winner, then the loser of each match; match {@code n} feeds match {@code n / 2}. */
  private int[] tree;

  private int fed;

  JavaMerge(JavaOrder owner, KeySlots slots) {
    this.owner = owner;
    this.slots = slots;
  }

  @Override
  KeyBatch keyBatch(int size, int count) {
    return sources[hungrySource()].reserve(size, count);
  }

  void end() {
    owner.ended = this;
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
    slots.reserve(count);
  }

  /** See {@code KeyMerge} in {@code src/host/mod.rs}. */
  int feed() throws IOException {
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

  private boolean hasKey(int source) {
    return next[source] < sources[source].count;
  }

  private boolean loadNext(int source) throws IOException {
    if (hasKey(source)) {
      slots.load(source, sources[source], next[source]);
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
    boolean earlierWins = !hasKey(later) || (hasKey(earlier) && slots.compare(earlier, later) <= 0);
    tree[match] = earlierWins ? later : earlier;
    return earlierWins ? earlier : later;
  }
}
