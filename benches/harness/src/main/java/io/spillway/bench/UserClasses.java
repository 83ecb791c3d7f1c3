package io.spillway.bench;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.mapreduce.Partitioner;

/** What a job brings of its own: keys, a partitioner and a codec. */
final class UserClasses {
  private UserClasses() {}

  /** By user, then newest first. It has no raw comparator. */
  public static final class Visit implements WritableComparable<Visit> {
    final Text user = new Text();
    long time;

    @Override
    public void write(DataOutput out) throws IOException {
      user.write(out);
      out.writeLong(time);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      user.readFields(in);
      time = in.readLong();
    }

    @Override
    public int compareTo(Visit other) {
      int byUser = user.compareTo(other.user);
      return byUser != 0 ? byUser : Long.compare(other.time, time);
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Visit && compareTo((Visit) other) == 0;
    }

    @Override
    public int hashCode() {
      return user.hashCode();
    }
  }

  public static final class Pair implements WritableComparable<Pair> {
    int first;
    int second;

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeInt(first);
      out.writeInt(second);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      first = in.readInt();
      second = in.readInt();
    }

    @Override
    public int compareTo(Pair other) {
      int byFirst = Integer.compare(first, other.first);
      return byFirst != 0 ? byFirst : Integer.compare(second, other.second);
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Pair && compareTo((Pair) other) == 0;
    }

    @Override
    public int hashCode() {
      return first * 157;
    }
  }

  /** Two strings, with no raw comparator. */
  public static final class Route implements WritableComparable<Route> {
    String page = "";
    String country = "";

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeUTF(page);
      out.writeUTF(country);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      page = in.readUTF();
      country = in.readUTF();
    }

    @Override
    public int compareTo(Route other) {
      int byPage = page.compareTo(other.page);
      return byPage != 0 ? byPage : country.compareTo(other.country);
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Route && compareTo((Route) other) == 0;
    }

    @Override
    public int hashCode() {
      return page.hashCode() * 163 + country.hashCode();
    }
  }

  /** A number and 7 KB of data. Only the number is compared. */
  public static final class Document implements WritableComparable<Document> {
    int number;
    final byte[] data = new byte[7_000];

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeInt(number);
      out.write(data);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      number = in.readInt();
      in.readFully(data);
    }

    @Override
    public int compareTo(Document other) {
      return Integer.compare(number, other.number);
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Document && number == ((Document) other).number;
    }

    @Override
    public int hashCode() {
      return number;
    }
  }

  /** Equal ranges of random keys, which is what TeraSort's sampling arrives at. */
  public static final class KeyRanges extends Partitioner<Text, Text> {
    @Override
    public int getPartition(Text key, Text value, int partitions) {
      long firstBytes = WritableComparator.readInt(key.getBytes(), 0) & 0xFFFFFFFFL;
      return (int) ((firstBytes * partitions) >>> 32);
    }
  }

  /** A subclass may change anything, so a collector has to call it like any codec of a user's. */
  public static final class OwnCodec extends SnappyCodec {}
}
