package io.spillway.tools.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.GenericOptionsParser;

/**
 * A command line: the tool's options and Hadoop's generic ones in any order, then operands. The
 * generic options mean what they mean to Hadoop, but mistakes that it passes over are errors.
 */
public final class Arguments {
  private static final List<String> SHARED = Arrays.asList("--help", "-help", "-h", "--verbose");
  private static final List<String> GENERIC =
      Arrays.asList("-fs", "-jt", "-files", "-libjars", "-archives", "-tokenCacheFile");

  private final Map<String, String> options = new HashMap<>();
  private final List<String> generic = new ArrayList<>();
  private final List<String> confFiles = new ArrayList<>();
  private final Deque<String> rest;

  public Arguments(List<String> words, List<String> known) throws ToolException {
    rest = new ArrayDeque<>(words);
    while (!rest.isEmpty() && rest.peek().startsWith("-")) {
      String word = rest.remove();
      if (word.equals("--")) {
        break;
      }
      takeOption(word, known);
    }
  }

  private void takeOption(String word, List<String> known) throws ToolException {
    String[] nameAndValue = word.split("=", 2);
    String name = nameAndValue[0];
    if (word.startsWith("-D")) {
      takeSetting(word.equals("-D") ? valueOf(word) : word.substring(2));
    } else if (word.equals("-conf")) {
      confFiles.add(valueOf(word));
    } else if (GENERIC.contains(word)) {
      generic.addAll(Arrays.asList(word, valueOf(word)));
    } else if (known.contains(word) || SHARED.contains(word)) {
      options.put(word, "");
    } else if (known.stream().anyMatch(option -> option.startsWith(name + " "))) {
      options.put(name, nameAndValue.length == 2 ? nameAndValue[1] : valueOf(word));
    } else {
      throw new ToolException("unknown option " + word + "; --help lists the options");
    }
  }

  private void takeSetting(String setting) throws ToolException {
    if (setting.indexOf('=') < 1) {
      throw new ToolException("-D takes NAME=VALUE with no space around the =, not " + setting);
    }
    generic.addAll(Arrays.asList("-D", setting));
  }

  private String valueOf(String option) throws ToolException {
    if (rest.isEmpty()) {
      throw new ToolException(option + " needs a value");
    }
    return rest.remove();
  }

  public boolean wantsHelp() {
    return has("--help") || has("-help") || has("-h");
  }

  public boolean has(String option) {
    return options.containsKey(option);
  }

  /** The option's value, or null. */
  public String value(String option) {
    return options.get(option);
  }

  public int count(String option, int fallback, int most) throws ToolException {
    if (!has(option)) {
      return fallback;
    }
    String text = value(option).trim();
    int count = text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : 0;
    if (count < 1 || count > most) {
      throw new ToolException(option + " takes a number from 1 to " + most + ", not " + text);
    }
    return count;
  }

  public List<String> operands() {
    return new ArrayList<>(rest);
  }

  /** The site's settings, then {@code files}, then {@code -conf} files, then the other options. */
  public JobConf configuration(String... files) throws ToolException {
    JobConf conf = new JobConf();
    List<String> all = new ArrayList<>(Arrays.asList(files));
    all.addAll(confFiles);
    for (String file : all) {
      conf.addResource(checkedSettingsFile(file));
    }
    try {
      if (!new GenericOptionsParser(conf, generic.toArray(new String[0])).isParseSuccessful()) {
        throw new ToolException("Hadoop cannot parse these options: " + String.join(" ", generic));
      }
    } catch (IOException | IllegalArgumentException e) {
      throw new ToolException("cannot apply the options", e);
    }
    return conf;
  }

  /** Hadoop reads a missing file, or XML of another kind, as one with no settings. */
  private static Path checkedSettingsFile(String name) throws ToolException {
    File file = new File(name);
    if (!file.isFile()) {
      throw new ToolException(name + " is not a file on this machine");
    }
    if (file.length() == 0) {
      throw new ToolException(name + " is empty");
    }
    Path path = new Path(file.toURI());
    Configuration alone = new Configuration(false);
    alone.addResource(path);
    try {
      if (alone.size() == 0 && !hasConfigurationElement(file)) {
        throw new ToolException(name + " has no <configuration> element, and no settings");
      }
    } catch (IOException | RuntimeException e) {
      throw new ToolException(name + " is not a Hadoop configuration file", e);
    }
    return path;
  }

  private static boolean hasConfigurationElement(File file) throws IOException {
    return FileUtils.readFileToString(file, UTF_8).contains("<configuration");
  }
}
