package io.spillway.tools.diff;

import com.google.gson.annotations.SerializedName;
import java.util.Locale;

/** How two outputs, or the inputs of two runs' reducers, relate, from closest to furthest. */
public enum Verdict {
  /** Each file or reducer has the same records in the same order. */
  @SerializedName("identical")
  IDENTICAL,
  /** Each file or reducer has the same records. */
  @SerializedName("reordered")
  REORDERED,
  @SerializedName("different")
  DIFFERENT;

  /** The further of the two. */
  public Verdict or(Verdict other) {
    return compareTo(other) >= 0 ? this : other;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
