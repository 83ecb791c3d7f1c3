package io.spillway.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;

/** Specs as they cross JNI. */
public final class Specs {
  private Specs() {}

  /** Java leaves out the fields that Rust writes as null. */
  public static JsonNode withoutNulls(String json) throws IOException {
    return new ObjectMapper().readTree(json.replaceAll(",\"\\w+\":null|\"\\w+\":null,?", ""));
  }
}
