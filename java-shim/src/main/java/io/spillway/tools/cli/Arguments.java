package io.spillway.tools.cli;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.cli.CommandLine;
import org.apache.commons.cli.DefaultParser;
import org.apache.commons.cli.MissingArgumentException;
import org.apache.commons.cli.Option;
import org.apache.commons.cli.Options;
import org.apache.commons.cli.ParseException;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.GenericOptionsParser;

/**
 * A command line: the tool's options and Hadoop's generic ones in any order, then operands. The
 * generic options mean what they mean to Hadoop, but mistakes that it passes over are errors.
 */
public final class Arguments {
  private static final List<String> GENERIC =
      Arrays.asList("D", "conf", "fs", "jt", "files", "libjars", "archives", "tokenCacheFile");

  private final CommandLine line;

  public Arguments(List<String> words, Options options) throws ToolException {
    options.addOption("h", "help", false, null).addOption(null, "verbose", false, null);
    GENERIC.forEach(name -> options.addOption(name, true, null));
    line = parse(new ArrayList<>(words), options);
  }

  private static CommandLine parse(List<String> words, Options options) throws ToolException {
    DefaultParser parser =
        DefaultParser.builder()
            .setAllowPartialMatching(false)
            .setStripLeadingAndTrailingQuotes(false)
            .build();
    try {
      while (true) {
        CommandLine line = parser.parse(options, words.toArray(new String[0]), true);
        int stop = words.size() - line.getArgList().size();
        if (line.getArgList().isEmpty()
            || !line.getArgList().get(0).startsWith("-")
            || (stop > 0 && words.get(stop - 1).equals("--"))) {
          return line;
        }
        String word = words.get(stop);
        if (!word.startsWith("-D")) {
          throw new ToolException("unknown option " + word + "; --help lists the options");
        }
        // The parser takes -DNAME=VALUE only if it may also read "-D NAME job.xml" as a setting.
        words.set(stop, word.substring(2));
        words.add(stop, "-D");
      }
    } catch (MissingArgumentException e) {
      Option option = e.getOption();
      throw new ToolException(
          (option.hasLongOpt() ? "--" : "-") + option.getKey() + " needs a value");
    } catch (ParseException e) {
      throw new ToolException(e.getMessage());
    }
  }

  /** Takes an option's name without its dashes, as the other methods do. */
  public boolean has(String option) {
    return line.hasOption(option);
  }

  /** The option's last value, or null. */
  public String value(String option) {
    String[] values = line.getOptionValues(option);
    return values == null ? null : values[values.length - 1];
  }

  public int count(String option, int fallback, int most) throws ToolException {
    if (!has(option)) {
      return fallback;
    }
    String text = value(option).trim();
    int count = text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : 0;
    if (count < 1 || count > most) {
      throw new ToolException(
          "--" + option + " takes a number from 1 to " + most + ", not " + text);
    }
    return count;
  }

  public List<String> operands() {
    return line.getArgList();
  }

  /** The site's settings, then {@code files}, then {@code -conf} files, then the other options. */
  public JobConf configuration(String... files) throws ToolException {
    JobConf conf = new JobConf();
    for (String file : files) {
      conf.addResource(SettingsFile.checked(file));
    }
    List<String> generic = new ArrayList<>();
    try {
      for (Option option : line.getOptions()) {
        if (option.getKey().equals("conf")) {
          conf.addResource(SettingsFile.checked(option.getValue()));
        } else if (GENERIC.contains(option.getKey())) {
          generic.addAll(Arrays.asList("-" + option.getKey(), valueForHadoop(option)));
        }
      }
      if (!new GenericOptionsParser(conf, generic.toArray(new String[0])).isParseSuccessful()) {
        throw new ToolException("Hadoop cannot parse these options: " + String.join(" ", generic));
      }
    } catch (IOException | IllegalArgumentException e) {
      throw new ToolException("cannot apply the options", e);
    }
    return conf;
  }

  private static String valueForHadoop(Option option) throws IOException, ToolException {
    String value = option.getValue();
    switch (option.getKey()) {
      case "D":
        if (value.indexOf('=') < 1) {
          throw new ToolException("-D takes NAME=VALUE with no space around the =, not " + value);
        }
        return value;
      case "libjars":
        return FileLists.ofJars(value);
      case "files":
      case "archives":
        return FileLists.ofNamedFiles(option.getKey(), value);
      default:
        return value;
    }
  }
}
