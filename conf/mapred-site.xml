<?xml version="1.0" encoding="UTF-8"?>
<!--
  Merge these properties into the cluster's mapred-site.xml, or give this file to one job with -conf.

  Put spillway.jar on every task's class path first: a task that cannot find the class fails.
  Leave the properties non-final, so that a job can opt out.
-->
<configuration>

  <!-- List Spillway alone. It falls back to the stock collector by itself, and logs why. -->
  <property>
    <name>mapreduce.job.map.output.collector.class</name>
    <value>io.spillway.NativeCollector</value>
  </property>

  <!-- The rest is optional, and shows the defaults. -->

  <!--
    auto:   use the stock collector in a task that cannot run natively.
    strict: fail such a task instead; for trials and benchmarks.
    off:    always use the stock collector.

  <property>
    <name>spillway.mode</name>
    <value>auto</value>
  </property>
  -->

  <!--
    auto: run a combiner natively if its bytecode proves it a plain fold.
    java: always call the combiner's own code.

  <property>
    <name>spillway.combiner</name>
    <value>auto</value>
  </property>
  -->

  <!--
    true: each task re-reads its output with Hadoop's reader, and fails if it is wrong.

  <property>
    <name>spillway.verify</name>
    <value>false</value>
  </property>
  -->

  <!--
    Spillway's buffer is outside the heap, in what the container leaves beside it. A smaller heap
    gives it more, up to mapreduce.task.io.sort.mb. The explain tool shows the sum.

  <property>
    <name>mapreduce.job.heap.memory-mb.ratio</name>
    <value>0.8</value>
  </property>
  -->

</configuration>
