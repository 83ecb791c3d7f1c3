package io.spillway.tools.compare;

import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.JobSubmissionFiles;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider;

/**
 * Stands between a driver and the local runner or YARN. Every job of either API passes here with
 * its own configuration just before it is submitted, however the driver is written. It is
 * registered only in {@link DriverMain}'s process, never by the jar.
 */
public final class WatchingProvider extends ClientProtocolProvider {
  private static final AtomicInteger submitted = new AtomicInteger();
  private static final Map<String, JobWatcher> watchers = new ConcurrentHashMap<>();
  private static RunFolder folder;
  private static Setup setup;

  static void start(RunFolder runFolder) throws IOException {
    folder = runFolder;
    setup = runFolder.setup();
  }

  @Override
  public ClientProtocol create(Configuration conf) throws IOException {
    return create(null, conf);
  }

  @Override
  public ClientProtocol create(InetSocketAddress address, Configuration conf) throws IOException {
    for (ClientProtocolProvider real : ServiceLoader.load(ClientProtocolProvider.class)) {
      if (real instanceof WatchingProvider) {
        continue;
      }
      ClientProtocol runner = address == null ? real.create(conf) : real.create(address, conf);
      if (runner != null) {
        return (ClientProtocol)
            Proxy.newProxyInstance(
                ClientProtocol.class.getClassLoader(),
                new Class<?>[] {ClientProtocol.class},
                new Connection(real, runner, conf));
      }
    }
    return null;
  }

  @Override
  public void close(ClientProtocol proxy) throws IOException {
    Connection connection = (Connection) Proxy.getInvocationHandler(proxy);
    // A watcher may need the connection for longer than the driver does.
    if (connection.watcher == null || connection.watcher.isFinished()) {
      connection.provider.close(connection.runner);
    }
  }

  private static final class Connection implements InvocationHandler {
    final ClientProtocolProvider provider;
    final ClientProtocol runner;
    final Configuration conf;
    volatile JobWatcher watcher;

    Connection(ClientProtocolProvider provider, ClientProtocol runner, Configuration conf) {
      this.provider = provider;
      this.runner = runner;
      this.conf = conf;
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] args) throws Throwable {
      JobConf job = null;
      if (method.getName().equals("getNewJobID")) {
        setup.applyTo(conf, submitted.get());
      } else if (method.getName().equals("submitJob")) {
        job = submittedSettings(new Path((String) args[1]));
      }
      Object result;
      try {
        result = method.invoke(runner, args);
      } catch (InvocationTargetException e) {
        throw e.getCause();
      }
      if (job != null) {
        watcher = new JobWatcher(runner, (JobID) args[0], job, folder, submitted.getAndIncrement());
        watchers.put(args[0].toString(), watcher);
        watcher.start();
      } else if (result instanceof JobStatus) {
        // The driver may call System.exit as soon as it learns that the job has ended.
        JobStatus status = (JobStatus) result;
        JobWatcher ofThatJob = watchers.get(String.valueOf(status.getJobID()));
        if (ofThatJob != null && status.isJobComplete()) {
          ofThatJob.finish(status);
        }
      }
      return result;
    }

    private JobConf submittedSettings(Path submitFolder) throws IOException {
      Path file = JobSubmissionFiles.getJobConfPath(submitFolder);
      JobConf job = new JobConf(false);
      job.addResource(file.getFileSystem(conf).open(file));
      return job;
    }
  }
}
