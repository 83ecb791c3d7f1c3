package io.spillway.tools.explain;

import io.spillway.NativeCollector;
import io.spillway.NativeShuffle;
import io.spillway.plan.Settings;
import io.spillway.tools.cli.Texts;
import java.io.PrintStream;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** Which plugin a job names for one side, and so what runs that side's tasks. */
final class Selection {
  private final JobConf job;
  private final String side;
  private final String plugin;
  private final String setting;
  private final Class<?> kind;
  private final String ours;
  private final String[] named;

  private Selection(
      JobConf job, String side, String plugin, String setting, Class<?> kind, Class<?> ours) {
    this.job = job;
    this.side = side;
    this.plugin = plugin;
    this.setting = setting;
    this.kind = kind;
    this.ours = ours.getName();
    // Only the collector's setting may be a list.
    named =
        kind == MapOutputCollector.class
            ? job.getTrimmedStrings(setting)
            : new String[] {job.getTrimmed(setting, "")};
  }

  static Selection ofMaps(JobConf job) {
    String setting = MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR;
    return new Selection(
        job, "map", "collector", setting, MapOutputCollector.class, NativeCollector.class);
  }

  static Selection ofReducers(JobConf job) {
    String setting = MRConfig.SHUFFLE_CONSUMER_PLUGIN;
    return new Selection(
        job, "reduce", "shuffle", setting, ShuffleConsumerPlugin.class, NativeShuffle.class);
  }

  /**
   * Says how the tasks will run, as the heading of their plan.
   *
   * @param obstacle why they cannot run natively, or null
   * @return whether they would start
   */
  boolean print(Settings settings, String obstacle, PrintStream out) {
    String fault = fault();
    boolean selected = fault == null && named[0].equals(ours);
    boolean refused = obstacle != null && settings.mode == Settings.Mode.STRICT;
    if (fault != null) {
      out.println(Texts.printable("The " + side + " tasks would not start: " + fault));
    } else if (!selected) {
      out.println(
          Texts.format(
              "Spillway is not selected for %s tasks: the %s is %s",
              side, plugin, Texts.printable(String.join(", ", named))));
    }
    if (selected) {
      out.print("The " + side + " tasks will ");
    } else {
      out.println("Select Spillway with " + setting + "=" + ours);
      out.print("With it, the " + side + " tasks would ");
    }
    if (obstacle == null) {
      out.println("run natively.");
    } else {
      out.println(
          (refused ? "fail, since spillway.mode is strict: " : "use the stock " + plugin + ": ")
              + Texts.printable(obstacle));
      out.println("But for that, the plan would be:");
    }
    return fault == null && !(selected && refused);
  }

  /** Hadoop loads every class that is named, and then needs one of the right kind. */
  private String fault() {
    boolean usable = false;
    for (String name : named) {
      Class<?> type = job.getClassByNameOrNull(name);
      if (type == null) {
        return Texts.format(
            "%s names \"%s\", and there is no such class. Mend its spelling, or give its jar with"
                + " -libjars.",
            setting, name);
      }
      usable |= kind.isAssignableFrom(type);
    }
    return usable ? null : setting + " names no " + kind.getSimpleName() + ".";
  }
}
