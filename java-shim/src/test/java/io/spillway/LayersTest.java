package io.spillway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;

/** Imports run one way, in both languages. */
class LayersTest {
  @Test
  void noJavaPackageDependsOnItself() throws IOException {
    Map<String, Set<String>> uses = new HashMap<>();
    File root = new File("src/main/java/io/spillway");
    for (File file : FileUtils.listFiles(root, new String[] {"java"}, true)) {
      String user =
          root.toPath().relativize(file.toPath().getParent()).toString().replace('/', '.');
      for (String used : find("import (?:static )?io\\.spillway\\.((?:[a-z]+\\.)*)[A-Z]", file)) {
        uses.computeIfAbsent(user, name -> new HashSet<>()).add(used.replaceAll("\\.$", ""));
      }
    }
    assertThat(uses).containsKeys("", "map", "tools");
    for (String start : uses.keySet()) {
      uses.get(start).remove(start);
    }
    for (String start : uses.keySet()) {
      List<String> reached = new ArrayList<>(uses.get(start));
      for (int i = 0; i < reached.size(); i++) {
        uses.getOrDefault(reached.get(i), new HashSet<>()).stream()
            .filter(next -> !reached.contains(next))
            .forEach(reached::add);
      }
      assertThat(reached).as("what '%s' depends on", start).doesNotContain(start);
    }
  }

  /** The layers are the paragraphs of {@code lib.rs}. */
  @Test
  void aRustModuleUsesOnlyTheLayersAboveIt() throws IOException {
    File root = new File("../src");
    Set<String> above = new HashSet<>();
    for (String layer :
        FileUtils.readFileToString(new File(root, "lib.rs"), UTF_8).split("\n\n", -1)) {
      List<String> modules = find("(?m)^(?:pub )?mod (\\w+);", layer);
      for (File file : FileUtils.listFiles(root, new String[] {"rs"}, true)) {
        String module =
            root.toPath().relativize(file.toPath()).getName(0).toString().replace(".rs", "");
        if (modules.contains(module)) {
          assertThat(find("\\bcrate::(\\w+)", file))
              .as("%s", file)
              .allMatch(used -> used.equals(module) || above.contains(used));
          assertThat(find("\\b(jni)::", file).isEmpty() || module.equals("jvm"))
              .as("%s is free of JNI", file)
              .isTrue();
        }
      }
      above.addAll(modules);
    }
    assertThat(above).contains("base", "map", "jvm");
  }

  private static List<String> find(String pattern, File file) throws IOException {
    return find(pattern, FileUtils.readFileToString(file, UTF_8));
  }

  private static List<String> find(String pattern, String text) {
    List<String> found = new ArrayList<>();
    for (Matcher match = Pattern.compile(pattern).matcher(text); match.find(); ) {
      found.add(match.group(1));
    }
    return found;
  }
}
