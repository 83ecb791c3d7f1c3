package io.spillway.tools.explain;

import io.spillway.NativeCollector;
import io.spillway.map.MapPlan;
import io.spillway.map.MapPlanner;
import io.spillway.plan.Choice;
import io.spillway.plan.Settings;
import io.spillway.plan.TaskJvm;
import io.spillway.tools.cli.Arguments;
import io.spillway.tools.cli.Command;
import io.spillway.tools.cli.Table;
import io.spillway.tools.cli.Texts;
import io.spillway.tools.cli.ToolException;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import org.apache.commons.cli.Options;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskType;

/** The {@code explain} tool: the collector's own plan for a job, and what surrounds it. */
public final class Explain implements Command {
  @Override
  public Options options() {
    return new Options();
  }

  @Override
  public int run(Arguments arguments, PrintStream out, PrintStream err) throws ToolException {
    List<String> files = arguments.operands();
    if (files.size() > 1) {
      throw new ToolException("explain takes one job.xml, after its options, not " + files);
    }
    JobConf job = arguments.configuration(files.toArray(new String[0]));
    try {
      return explain(job, out);
    } catch (IOException | RuntimeException | LinkageError e) {
      if (Texts.rootCause(e) instanceof ClassNotFoundException) {
        throw new ToolException("give the job's jars with -libjars", e);
      }
      String cause = e instanceof IOException ? Texts.printable(e.getMessage()) : Texts.causeOf(e);
      out.println("This job's map tasks would not start: " + cause);
      return FOUND_PROBLEM;
    }
  }

  private static int explain(JobConf job, PrintStream out) throws IOException {
    if (job.getNumReduceTasks() == 0) {
      out.println("This job is map-only. It has no collector, so Spillway has no effect on it.");
      return OK;
    }
    Settings settings = new Settings(job);
    TaskJvm jvm = TaskJvm.onYarn(job, TaskType.MAP);
    MapPlan plan = MapPlanner.plan(job, settings, jvm);
    String[] collectors = job.getTrimmedStrings(MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR);
    boolean selected =
        collectors.length > 0 && collectors[0].equals(NativeCollector.class.getName());
    boolean refused = plan.obstacle != null && settings.mode == Settings.Mode.STRICT;

    if (!selected) {
      out.println(
          Texts.printable(
              "Spillway is not selected: the collector is " + String.join(", ", collectors)));
      out.println(
          "Select it with "
              + MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR
              + "="
              + NativeCollector.class.getName());
      out.print("With it, the map tasks would ");
    } else {
      out.print("The map tasks will ");
    }
    if (plan.obstacle == null) {
      out.println("run natively.");
    } else {
      out.println(
          (refused ? "fail, since spillway.mode is strict: " : "use the stock collector: ")
              + Texts.printable(plan.obstacle));
      out.println("But for that, the plan would be:");
    }
    out.println();
    describe(plan, jvm).print(out);

    List<String> remarks = new Remarks(job, settings, plan, jvm).lines;
    if (!remarks.isEmpty()) {
      out.println();
    }
    remarks.forEach(remark -> out.println("Note: " + Texts.printable(remark)));
    return selected && refused ? FOUND_PROBLEM : OK;
  }

  private static Table describe(MapPlan plan, TaskJvm jvm) {
    Table table = Table.ofText();
    table.add("Records", plan.types.keyClass.getName() + ", " + plan.types.valueClass.getName());
    add(table, "Order", plan.order);
    add(table, "Combiner", plan.combiner);
    add(table, "Codec", plan.codec);
    if (plan.storage.encrypted) {
      table.add("Encryption", "on, for spills and output");
    }
    table.add(
        "Container",
        (jvm.container.resident >> 20) + " MB, with a heap of " + (jvm.heap >> 20) + " MB");
    add(table, "Memory", plan.memory);
    if (plan.verify) {
      table.add("Verify", "each task re-reads its output");
      table.add("", "For more speed: turn spillway.verify off once you trust the job");
    }
    return table;
  }

  private static void add(Table table, String part, Choice choice) {
    table.add(part, choice.description());
    if (choice.advice() != null) {
      table.add("", "For more speed: " + choice.advice());
    }
  }
}
