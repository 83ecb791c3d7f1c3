package io.spillway.tools.compare;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WorkspaceTest {
  @TempDir Path folder;

  /** Both calls get the same cached file system, which remembers at most one of the settings. */
  @Test
  void aLocalOutputHasASchemeOnlyIfThisJobsDefaultFileSystemIsAnother() throws Exception {
    assertThat(outputArgument("hdfs://127.0.0.1:1")).startsWith("file:" + folder);
    assertThat(outputArgument("file:///")).startsWith(folder.toString());
  }

  private String outputArgument(String defaultFileSystem) throws Exception {
    Configuration conf = new Configuration();
    conf.set("fs.defaultFS", defaultFileSystem);
    Workspace workspace = new Workspace("file:" + folder, conf);
    String output = workspace.startRun();
    workspace.delete();
    return output;
  }
}
