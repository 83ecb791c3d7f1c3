package io.spillway.tools.diff;

import com.google.gson.annotations.SerializedName;
import java.util.Locale;

/** How two outputs relate, from closest to furthest. */
public enum Verdict {
  /** Each file holds the same records in the same order. */
  @SerializedName("identical")
  IDENTICAL,
  /** Each file holds the same records. */
  @SerializedName("reordered")
  REORDERED,
  @SerializedName("different")
  DIFFERENT;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
