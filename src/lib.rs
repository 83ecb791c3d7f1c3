//! Spillway: the native half of a map output collector for Hadoop MapReduce.
