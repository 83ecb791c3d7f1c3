<?xml version="1.0" encoding="UTF-8"?>
<!--
  Merge these properties into the cluster's mapred-site.xml, or give this file to one job with -conf.

  Put spillway.jar on every task's class path first, because a task that cannot find a class fails.
  Do not mark the properties final, so that a job can opt out.

  "Stock" below means Hadoop's own collector and shuffle. docs/settings.md describes every setting.
-->
<configuration>

  <!--
    Use Spillway in map tasks. List no second collector here: a task that cannot run natively uses
    stock by itself, and logs why.
  -->
  <property>
    <name>mapreduce.job.map.output.collector.class</name>
    <value>io.spillway.NativeCollector</value>
  </property>

  <!-- Use Spillway in reduce tasks. This property and the one above each work without the other. -->
  <property>
    <name>mapreduce.job.reduce.shuffle.consumer.plugin.class</name>
    <value>io.spillway.NativeShuffle</value>
  </property>

  <!--
    These two limits make room for Spillway's five counters and their group, on top of Hadoop's
    defaults of 120 and 50. If the cluster already sets the limits, add 5 and 1 to its values instead.
    They take effect only if the nodes and the history server have them too. Without them, a task
    with many counters of its own leaves Spillway's out.
  -->
  <property>
    <name>mapreduce.job.counters.max</name>
    <value>125</value>
  </property>
  <property>
    <name>mapreduce.job.counters.groups.max</name>
    <value>51</value>
  </property>

  <!-- The remaining settings are optional, and are shown with their defaults. -->

  <!--
    auto:   A task that cannot run natively uses stock.
    strict: Such a task fails instead. This suits trials and benchmarks.
    off:    Every task uses stock.

  <property>
    <name>spillway.mode</name>
    <value>auto</value>
  </property>
  -->

  <!--
    auto: A combiner runs in Rust if its bytecode proves that it is a plain sum, minimum or maximum,
          or that it keeps one value.
    java: The combiner's own code is always called.

  <property>
    <name>spillway.combiner</name>
    <value>auto</value>
  </property>
  -->

  <!--
    true: Each task checks its own result with Hadoop's reader, and fails if it is wrong.

  <property>
    <name>spillway.verify</name>
    <value>false</value>
  </property>
  -->

</configuration>
