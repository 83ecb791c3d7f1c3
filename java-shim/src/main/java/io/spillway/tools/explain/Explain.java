package io.spillway.tools.explain;

import io.spillway.map.MapPlan;
import io.spillway.plan.Choice;
import io.spillway.plan.Settings;
import io.spillway.plan.TaskJvm;
import io.spillway.reduce.ReducePlan;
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
import org.apache.hadoop.mapreduce.TaskType;

/** The {@code explain} tool: the tasks' own plans for a job, and what surrounds them. */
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
      out.println("This job's tasks would not start: " + cause);
      return FOUND_PROBLEM;
    }
  }

  private static int explain(JobConf job, PrintStream out) throws IOException {
    if (job.getNumReduceTasks() == 0) {
      out.println("This job is map-only. It sorts nothing, so Spillway has no effect on it.");
      return OK;
    }
    Settings settings = new Settings(job);
    TaskJvm mapJvm = TaskJvm.onYarn(job, TaskType.MAP);
    TaskJvm reduceJvm = TaskJvm.onYarn(job, TaskType.REDUCE);
    MapPlan map = MapPlan.of(job, settings, mapJvm);
    ReducePlan reduce = ReducePlan.of(job, settings, reduceJvm);

    boolean mapsStart = Selection.ofMaps(job).print(settings, map.obstacle, out);
    out.println();
    describe(map, mapJvm).print(out);
    out.println();
    boolean reducersStart = Selection.ofReducers(job).print(settings, reduce.obstacle, out);
    out.println();
    describe(reduce, reduceJvm).print(out);

    List<String> remarks = new Remarks(job, settings, map, mapJvm).lines;
    if (!remarks.isEmpty()) {
      out.println();
    }
    remarks.forEach(remark -> out.println("Note: " + Texts.printable(remark)));
    return mapsStart && reducersStart ? OK : FOUND_PROBLEM;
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
    table.add("Container", container(jvm));
    add(table, "Memory", plan.memory);
    if (plan.verify) {
      table.add("Verify", "each task re-reads its output");
      table.add("", "For more speed: turn spillway.verify off once you trust the job");
    }
    return table;
  }

  /** The order and the codec are the map side's, whose table has the advice on them. */
  private static Table describe(ReducePlan plan, TaskJvm jvm) {
    Table table = Table.ofText();
    table.add("Order", plan.order.description());
    table.add("Codec", plan.codec.description());
    if (plan.storage.encrypted) {
      table.add("Encryption", "on, for all that goes to disk");
    }
    table.add("Container", container(jvm));
    add(table, "Memory", plan.memory);
    table.add("", "The rest of the input waits in files, and the heap is left to the reducer");
    if (plan.verify) {
      table.add("Verify", "each task checks what it has merged");
    }
    return table;
  }

  private static String container(TaskJvm jvm) {
    return (jvm.container.resident >> 20) + " MB, with a heap of " + (jvm.heap >> 20) + " MB";
  }

  private static void add(Table table, String part, Choice choice) {
    table.add(part, choice.description());
    if (choice.advice() != null) {
      table.add("", "For more speed: " + choice.advice());
    }
  }
}
