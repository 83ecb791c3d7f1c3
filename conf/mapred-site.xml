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

  <!-- The reduce side. Either side works without the other, so remove one to use the other alone. -->
  <property>
    <name>mapreduce.job.reduce.shuffle.consumer.plugin.class</name>
    <value>io.spillway.NativeShuffle</value>
  </property>

  <!--
    Room for Spillway's five counters and their group, beyond Hadoop's defaults of 120 and 50. If
    the cluster already sets these limits, add 5 and 1 to its values instead.
  -->
  <property>
    <name>mapreduce.job.counters.max</name>
    <value>125</value>
  </property>
  <property>
    <name>mapreduce.job.counters.groups.max</name>
    <value>51</value>
  </property>

  <!-- The rest is optional, and shows the defaults. -->

  <!--
    auto:   use stock Hadoop in a task that cannot run natively.
    strict: fail such a task instead; for trials and benchmarks.
    off:    always use stock Hadoop.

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
    true: each task checks its own result with Hadoop's reader, and fails if it is wrong.

  <property>
    <name>spillway.verify</name>
    <value>false</value>
  </property>
  -->

</configuration>
